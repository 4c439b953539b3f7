"""Reading formulas, claims and proof files. Input is data: nothing in it is ever executed."""

from .claims import parse_claim, parse_formula, parse_term, read_claim
from .errors import InputError

__all__ = ["InputError", "parse_claim", "parse_formula", "parse_term", "read_claim"]
