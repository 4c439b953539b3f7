"""The rounds of the search for a proof, and their order."""

from __future__ import annotations

from itertools import combinations
from typing import NamedTuple

from ..algebra.polys import is_algebraic, outer_atoms
from ..kernel.scalar.normal import Substitution
from ..kernel.scalar.sequents import Sequent


class Round(NamedTuple):
    fuel: int
    work: float  # the most new work that it may do
    order: int  # which order of the general strategies it follows
    reserve: float  # the share of the work left that a plan leaves to those after it
    algebra: float = 0.0  # the share of the work left that the algebraic strategies get first, at each goal

    @property
    def is_algebraic(self) -> bool:
        return self.algebra == 1


# Short rounds find easy proofs early. The fuel grows by about one detour a round, and the two orders take turns.
FIRST, SECOND, THIRD = Round(5, 2_000, 0, 0.25), Round(9, 3_000, 0, 0.3), Round(7, 4_000, 1, 0.2)
MIDDLE = (Round(13, 9_000, 0, 0.5), Round(13, 4_000, 0, 0.3, algebra=0.6), Round(13, 10_000, 1, 0.4))
LONG = (Round(18, 16_000, 0, 0.3), Round(18, 20_000, 1, 0.3))
LATE = (
    Round(26, 2e5, 0, 0.3, algebra=1),
    Round(26, 1e5, 0, 0.4),
    Round(26, 1e5, 1, 0.4, algebra=0.3),
    Round(36, 1e9, 0, 0.3, algebra=0.5),
)
SHORT_ALGEBRA, LONG_ALGEBRA = Round(18, 10_000, 0, 0.3, algebra=1), Round(22, 55_000, 0, 0.3, algebra=1)
SIDE_GOAL = Round(9, 0, 0, 0.3, algebra=0.5)  # within an algebraic round, which says how much work it gets


class Schedule(NamedTuple):
    rounds: tuple[Round, ...]
    refute_after: tuple[int, int, int]  # the position of the round after which each effort at a counterexample is made


USUAL = Schedule((FIRST, SECOND, SHORT_ALGEBRA, THIRD, *MIDDLE, *LONG, LONG_ALGEBRA, *LATE), (0, 0, 4))
SYMMETRIC = Schedule((FIRST, SHORT_ALGEBRA, SECOND, THIRD, LONG_ALGEBRA, *MIDDLE, *LONG, *LATE), (0, 1, 4))
MANY_FRACTIONS = Schedule((SHORT_ALGEBRA, FIRST, *SYMMETRIC.rounds[2:]), (0, 1, 4))


def _is_symmetric(s: Sequent) -> bool:
    """Whether the goal has three variables or more, and is the same after a cyclic shift of them, or a swap of two."""
    variables = sorted(s.goal.variables, key=lambda v: v.key)
    if not 2 < len(variables) < 9:
        return False
    shift = {v: w.poly for v, w in zip(variables, variables[1:] + variables[:1], strict=True)}
    swaps = ({v: w.poly, w: v.poly} for v, w in combinations(variables, 2))
    return any(Substitution(s.ctx, images)(s.goal.poly) == s.goal.poly for images in (shift, *swaps))


def schedule(s: Sequent) -> Schedule:
    """The algebraic rounds come early for a symmetric goal.

    They come first for a sum of several fractions or roots, which the general strategies would multiply out. But those
    are quick on three, if each is of a sum of two powers.
    """
    if not is_algebraic(s.goal.poly):
        return USUAL
    sums = [a.args[0] for a in outer_atoms(s.goal.poly) if a.op == "base" and a.variables]
    plain = all(len(p.terms) == 2 and all(len(m.powers) < 2 for m in p.terms) for p in sums)
    if len(sums) > (3 if plain else 2):
        return MANY_FRACTIONS
    return SYMMETRIC if len(s.goal.poly.terms) > 3 and _is_symmetric(s) else USUAL
