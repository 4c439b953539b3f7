"""The search for proofs and counterexamples. It is not trusted: the kernel checks all that it returns."""

from ..numeric.budget import Budget
from .verdicts import Outcome, decide, prove, refute, satisfy

__all__ = ["Budget", "Outcome", "decide", "prove", "refute", "satisfy"]
