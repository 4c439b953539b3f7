"""The search for small models in which a claim fails. Only points that the kernel has accepted leave it."""

from .finding import Finder

__all__ = ["Finder"]
