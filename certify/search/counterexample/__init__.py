"""The search for points at which a claim fails. Only points that the kernel has accepted leave it."""

from .schedule import find_witness

__all__ = ["find_witness"]
