"""Former home of the builders of terms."""

from ...algebra.building import ONE, ZERO, plus, rounded, times, with_argument
from ...algebra.convert import tidy

__all__ = ["ONE", "ZERO", "plus", "rounded", "tidy", "times", "with_argument"]
