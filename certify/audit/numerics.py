"""Former home of the evaluator."""

from ..numeric.balls import Evaluator
from ..numeric.digits import DIGITS, decimal

__all__ = ["DIGITS", "Evaluator", "decimal"]
