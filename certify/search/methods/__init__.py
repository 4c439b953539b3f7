"""Proofs without hints for goals beyond scalars: vectors, sums, expectations and analysis. Not trusted."""

from .deciding import Decision, decide, prove, searcher
from .reasoner import Reasoner

__all__ = ["Decision", "Reasoner", "decide", "prove", "searcher"]
