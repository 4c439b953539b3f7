"""Whether a provable variant of a link shows what was meant.

Nearly any inequality is one change away from a true one, so a variant counts only if it is about as strong as the link.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator

from flint import fmpq

from certify.kernel.logic.functions import spine
from certify.kernel.terms import INTEGER, Term, make, number, subterms
from certify.search.variants import REVERSED

from ..model import Reading
from .cores import core
from .proving import SCREEN, Grounds, Proof, finder
from .relevance import is_equation, is_range, sides

NO_ROOM = 1e-7  # an inequality that leaves less is an equation at all the points tried


def _uses(term: Term) -> Iterator[Term]:
    if term.op == "var":
        yield term
    for arg in term.args:
        yield from _uses(arg)


def strangers(goal: Term) -> set[Term]:
    """The symbols that a link mentions just once, but for its indices and what its sides share.

    Algebra cannot account for them: the link drops them, or else it rests on a fact about them.
    """
    counts = Counter(var for side in sides(core(goal) or goal) for var in _uses(side))
    return {var for var, count in counts.items() if count == 1 and var.sort != INTEGER}


def keeps_unknown_terms(reading: Reading, corrected: Term) -> bool:
    """Whether an inequality's correction leaves alone the notation that was not understood.

    What is inside that may obey a law that we do not know, such as a triangle inequality.
    """

    def unknown_terms(goal: Term) -> set[Term]:
        return {term.plain for term in subterms(goal) if spine(term)[0] in reading.unknown}

    return is_equation(corrected) or unknown_terms(reading.goal) == unknown_terms(corrected)


def _rebuilt(printed: Term, corrected: Term, inequality: Callable[[Term, Term], Term]) -> Term | None:
    """Another inequality, made of these two, under their quantifiers. None for any other relation."""
    if printed.op in ("forall", "implies"):
        inner = _rebuilt(printed.args[-1], corrected.args[-1], inequality)
        return inner and make(printed.op, *printed.args[:-1], inner, data=printed.data)
    return inequality(printed, corrected) if printed.op in REVERSED else None


def _partly_undone(printed: Term, corrected: Term) -> Term:
    """The inequality that lies two fifths of the way back from the corrected one to the printed one."""
    pairs = zip(printed.args, corrected.args, strict=True)
    return make(printed.op, *(make("add", make("mul", number(2), a), make("mul", number(3), b)) for a, b in pairs))


def _with_margin(_: Term, corrected: Term) -> Term:
    """That the larger side is at least three times the smaller, if both are positive."""
    low, high = corrected.args if corrected.op in ("le", "lt") else corrected.args[::-1]
    margin = make("mul", number(fmpq(1, 2)), make("add", make("abs", low), make("abs", high)))
    return make("le", make("add", low, margin), high)


def is_convincing(printed: Term, corrected: Proof, grounds: Grounds, room: float) -> bool:
    """Whether the proof accounts for every symbol, and the corrected link somewhere has little to spare: both beside
    the size of the change and beside the size of its sides. `room` is how much it leaves on average."""
    goal, facts = corrected.fact.formula, corrected.grounds.facts
    explained = {var for fact in facts if fact.rank <= 2 or not is_range(fact.formula) for var in fact.formula.free}
    if not goal.free >= printed.free - explained:
        return False
    if is_equation(goal) or room < NO_ROOM:
        return True
    smaller = core(goal) or goal
    stronger = [_rebuilt(printed, goal, _partly_undone)]
    if number(0) not in sides(smaller):  # a link that drops a term has no other size to compare with
        stronger.append(_rebuilt(smaller, smaller, _with_margin))
    tight = (finder(formula, grounds).seems_to_fail(2 * SCREEN) for formula in stronger if formula)
    return strangers(goal) <= explained and all(tight)
