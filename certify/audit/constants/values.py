"""Former home of the evaluator."""

from ...numeric.balls import number_of, values_at

__all__ = ["number_of", "values_at"]
