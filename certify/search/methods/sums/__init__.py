"""Finite sums, products and extrema of unknown sequences, and recursions."""

from .method import prove

__all__ = ["prove"]
