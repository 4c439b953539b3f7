"""Which step to try on a goal about means and probabilities."""

from __future__ import annotations

from ....kernel.logic.rules import Fact
from ....kernel.sorts import VEC
from ....kernel.terms import Term, subterms
from ..reasoner import Reasoner
from ..sums.extrema import is_extreme
from ..sums.general import by_operator, by_test_vector, is_new, through_bound, through_fact, wants_small
from ..sums.shapes import arguments, distinct, find, is_comparison, law_of
from ..sums.steps import Known, in_use, using
from .concentration import bounds
from .integrability import integrable
from .means import Mean


def prove(reasoner: Reasoner, goal: Term, known: Known) -> Fact | None:
    if arguments(goal, "integrable"):
        return integrable(reasoner, goal, known)
    if pair := arguments(goal, "independent_pair"):
        return _independent(reasoner, pair, known)
    values = find(law_of, goal)
    if goal.op == "eq" and goal.args[0].sort == VEC:
        return by_test_vector(reasoner, goal, known) if values else None
    if not is_comparison(goal):
        return None
    if bounded := arguments(goal.args[0], "dim"):
        vector = arguments(bounded[0], "mean_vector")
        return reasoner.lemma("dim_of_mean", *vector, goal.args[1], known=known) if vector else None
    if not any(map(law_of, subterms(goal))):
        return through_fact(reasoner, goal, known, law_of)
    if not values:
        return _under_sums(reasoner, goal, known)
    for law in distinct(law for t in values if is_new(reasoner, goal, t) and (law := law_of(t))):
        if fact := _by_bounds(Mean(reasoner, known, goal, law), goal, values):
            return fact
        ways = [False]
        if Mean not in in_use(reasoner) and find(lambda t: t.op == "sum" and any(map(law_of, subterms(t))), goal):
            pushable = any(t.op == "sum" for value in values for t in subterms(value))
            ways = [False, True] if pushable and not any(map(is_extreme, subterms(goal))) else [True]
        for with_sums in ways:
            with using(reasoner, [Mean] if with_sums else []):
                if fact := by_operator(Mean(reasoner, known, goal, law, with_sums), goal):
                    return fact
    return None


def _under_sums(reasoner: Reasoner, goal: Term, known: Known) -> Fact | None:
    """Sums of means as one mean, in which terms may cancel that have no mean of their own."""
    sums = find(lambda t: t.op == "sum" and any(map(law_of, subterms(t))), goal)
    laws = distinct(law for t in subterms(goal) if (law := law_of(t)) and not law.loose)
    if not sums or len(laws) != 1 or Mean in in_use(reasoner):
        return None
    with using(reasoner, [Mean]):
        return by_operator(Mean(reasoner, known, goal, laws[0], with_sums=True), goal)


def _by_bounds(mean: Mean, goal: Term, values: list[Term]) -> Fact | None:
    """Replace a value that the goal bounds from above by a standard bound on it."""
    for t in values:
        if mean.part(t) and wants_small(goal, t):
            with mean.reasoner.limited(mean.reasoner.seconds / 2):
                for bound in bounds(mean, t):
                    if fact := bound and through_bound(mean.reasoner, goal, mean.known, bound):
                        return fact
    return None


def _independent(reasoner: Reasoner, pair: tuple[Term, ...], known: Known) -> Fact | None:
    law, first, second = pair
    if first.op == second.op == "apply" and first.args[0].plain is second.args[0].plain:
        return reasoner.lemma("independent_members", law, *first.args, second.args[1], known=known)
    return None
