"""Rewriting with equations that hold for all values of their variables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from ..errors import TooLarge, require
from ..terms import BINDERS, CONNECTIVES, TRUE, Term, fits, make
from .functions import filled, reduced, spine

MAX_REWRITES = 20_000  # in one formula
MAX_CHAIN = 200  # rewrites that each wait for the next


def _matches(pattern: Term, term: Term, values: dict[int, Term]) -> bool:
    """Whether the term is the pattern with values for its loose indices.

    No value is found under a guard or a binder, so every value is defined wherever the term is.
    """
    pairs, seen = [(pattern, term)], set()
    for p, t in pairs:
        if not p.loose:
            same = p.plain is t.plain
        elif p.op == "bound":
            same = fits(t.sort, p.sort) and values.setdefault(p.data[0], t).plain is t.plain
        else:
            same = p.op == t.op and p.op not in BINDERS and p.op not in CONNECTIVES
            if same and (p, t) not in seen:
                seen.add((p, t))
                pairs += zip(p.args, t.args, strict=True)
        if not same:
            return False
    return True


class _Equation(NamedTuple):
    position: int  # of the formula that it is part of
    variables: int  # how many quantifiers stand over it
    left: Term
    right: Term
    swaps: bool  # whether each side is an instance of the other


def _head(term: Term) -> Term | str:
    head, _ = spine(term)
    return head if head.op in ("var", "symbol") else head.op


class Rewriter:
    """Uses each `forall ...: left = right and ...` from left to right, innermost first, and makes `t = t` true.

    If the equations hold, then wherever a term is defined its `normal` form is defined and has the same value.
    An equation that only swaps its variables is used in one direction of a fixed order, so that it stops.
    """

    def __init__(self, equations: Sequence[Term]) -> None:
        self.rules: dict[Term | str, list[_Equation]] = {}
        self.done: dict[Term, tuple[Term, frozenset[int]]] = {}
        self.ranks: dict[Term, int] = {}
        self.count = 0
        for position, equation in enumerate(equations):
            count = 0
            while equation.op == "forall":
                count, equation = count + 1, equation.args[0]
            parts = [equation]
            for part in parts:
                require(part.op in ("eq", "and") and len(parts) < MAX_CHAIN, "only an equation can rewrite")
                if part.op == "and":
                    parts += part.args
                    continue
                left, right = part.args
                swaps = count > 0 and _matches(left, right, {}) and _matches(right, left, {})
                if right.loose <= left.loose:  # so that a match gives each variable on the right its value
                    self.rules.setdefault(_head(left), []).append(_Equation(position, count, left, right, swaps))

    def rank(self, term: Term) -> int:
        """An arbitrary order of terms, the same in every process."""
        if term not in self.ranks:
            self.ranks[term] = crc32(repr((term.op, str(term.data), *map(self.rank, term.args))).encode())
        return self.ranks[term]

    def normal(self, term: Term, chain: int = 0) -> tuple[Term, frozenset[int]]:
        """The rewritten term, and the positions of the equations that were used."""
        if term in self.done:
            return self.done[term]
        parts = [self.normal(arg, chain) for arg in term.args]
        used: frozenset[int]
        result, used = term, frozenset()
        if any(part is not arg for (part, _), arg in zip(parts, term.args, strict=True)):
            result = make(term.op, *(part for part, _ in parts), data=term.data)
            used = used.union(*(positions for _, positions in parts))
        if result.op == "eq" and result.args[0].plain is result.args[1].plain:
            result = TRUE
        for position, count, left, right, swaps in self.rules.get(_head(result), ()):
            values: dict[int, Term] = {}
            if not _matches(left, result, values):
                continue
            replacement = reduced(filled(right, *(values.get(i, TRUE) for i in reversed(range(count)))))
            if swaps and self.rank(replacement.plain) >= self.rank(result.plain):
                continue
            self.count += 1
            if self.count > MAX_REWRITES or chain > MAX_CHAIN:
                raise TooLarge("the rewriting does not come to an end")
            result, later = self.normal(replacement, chain + 1)
            used |= later | {position}
            break
        self.done[term] = result, used
        return result, used
