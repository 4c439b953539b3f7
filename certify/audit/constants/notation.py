"""Two ways in which papers hide a constant: `f ≲ g`, and `for n large enough`."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...algebra.building import ZERO, times
from ...kernel.printing import is_name
from ...kernel.terms import INTEGER, REAL, Claim, Term, make, variable
from ...language import InputError, parse_claim
from ...language.claims import read_claim
from ...language.errors import did_you_mean

_UP_TO = re.compile(r"(≲|\\lesssim\b|<~)|(≳|\\gtrsim\b|>~)")
_NAME, _LARGE = r"\$?([^\s,:$.]+)\$?", r"(?:sufficiently\s+large|large\s+enough|large)"
_PHRASE = rf"for\s+(?:(?:all|every)\s+)?(?:{_LARGE}\s+{_NAME}|{_NAME}\s+{_LARGE})"
_EVENTUALLY = re.compile(rf"^\s*{_PHRASE}\s*[,:]?|(?:,\s*|\s){_PHRASE}\s*\.?\s*$", re.IGNORECASE)


class Question(NamedTuple):
    claim: Claim
    constant: Term
    large: Term | None = None  # a variable that may be taken large enough

    @property
    def asks_threshold(self) -> bool:
        """Whether the constant is how large. The last assumption then says so."""
        return self.large is not None and self.claim.assumptions[-1:] == (make("ge", self.large, self.constant),)


def _blanked(text: str, found: re.Match[str], new: str = "") -> str:
    """Of the same length, so that an error still points at the right column."""
    return text[: found.start()] + new.ljust(len(found.group())) + text[found.end() :]


def _scaled(claim: Claim, constant: Term, minimize: bool) -> Claim:
    """`f <= g` as `f <= C*g` for a constant that is minimised, and as `c*f <= g` for one that is maximised."""
    goal = claim.goal
    if goal.op not in ("le", "ge"):
        raise InputError("a claim with ≲ or ≳ must be one comparison", fix="ask about each link by itself")
    left, right = goal.args
    sides = (left, times(constant, right)) if minimize == (goal.op == "le") else (times(constant, left), right)
    positive = () if minimize else (make("gt", constant, ZERO),)
    return Claim((*claim.assumptions, *positive), make(goal.op, *sides))


def read_question(
    name: str,
    text: str,
    assumptions: Sequence[str],
    integers: Sequence[str],
    minimize: bool,
    declared: Mapping[str, str] | None = None,
) -> Question:
    """The claim with its constant written out. Raises InputError."""
    if not is_name(name):
        raise InputError(f"{name[:40]!r} cannot be a constant's name", fix="put the name first: best C 'CLAIM'")
    phrase = _EVENTUALLY.search(text)
    text = _blanked(text, phrase) if phrase else text
    if sign := _UP_TO.search(text):
        text = _blanked(text, sign, "≤" if sign.group(1) else "≥")
    if name in (*integers, *(declared or ())):  # the constant may be declared and not be in the text
        claim = parse_claim(text, assumptions, None, integers, declared)
    else:
        claim = read_claim(text, assumptions, None, integers, declared).claim
    names, large = {var.name: var for var in claim.variables}, None
    if phrase and (large := names.get(word := next(filter(None, phrase.groups())))) is None:
        raise InputError(f"the claim has no variable `{word}` to take large", fix=did_you_mean(word, names))
    if sign and name not in names:
        constant = variable(name, INTEGER if name in integers or (declared or {}).get(name) == "integer" else REAL)
        return Question(_scaled(claim, constant, minimize), constant, large)
    if sign:
        raise InputError(f"`{name}` is in the claim, and ≲ hides another constant", fix="write <=, or use another name")
    if large and (name == large.name or name not in names):
        if not minimize:
            raise InputError(f"the threshold for `{large.name}` is best when it is least", fix="use --minimize")
        while name in names:
            name += "0"
        constant = variable(name, large.sort)
        return Question(claim._replace(assumptions=(*claim.assumptions, make("ge", large, constant))), constant, large)
    if name not in names:
        raise InputError(f"the claim does not mention `{name}`", fix=did_you_mean(name, names, "or write it with ≲"))
    return Question(claim, names[name], large)
