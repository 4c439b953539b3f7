"""Expectations, variances, probabilities and conditioning."""

from .method import prove

__all__ = ["prove"]
