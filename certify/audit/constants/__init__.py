"""Best constants and slack. Numerics and sympy propose; whatever is reported as proved, the kernel checked.

Where a claim is tightest    regions, landscape, climbing, peaks
The best constant in it      optimum, failures; notation and best for a claim that is typed
Constants of a whole proof   demands, thresholds, formulas, tuning, derivation
After the audit              slack, contradictions
"""

from .best import best_constant

__all__ = ["best_constant"]
