"""Which step to try on a goal about sums and sequences."""

from __future__ import annotations

from ....kernel.logic.rules import Fact
from ....kernel.sorts import MAT, VEC
from ....kernel.terms import RELATIONS, SCALARS, Term, subterms
from ..linear import expanding_equations
from ..reasoner import Reasoner
from .extrema import attained, by_extreme_term, is_extreme
from .finite import by_sums, sums_in
from .general import by_indicators, by_signs, by_test_vector, by_two_values, is_new, through_fact
from .induction import by_induction, recursive
from .products import by_factors
from .shapes import arguments, body_of, difference, families, find, is_comparison, law_of
from .steps import Known, indicators, rewriting


def prove(reasoner: Reasoner, goal: Term, known: Known) -> Fact | None:
    if goal.op in ("greatest_exists", "least_exists"):
        return attained(reasoner, goal, known)
    if goal.op in RELATIONS and (equations := _written_out(reasoner, goal, known)):
        return rewriting(reasoner, goal, known, equations)
    if goal.op == "eq" and goal.args[0].sort == VEC:
        return _by_recursion(reasoner, goal, known) or (
            by_test_vector(reasoner, goal, known) if sums_in(goal) else None
        )
    if not is_comparison(goal):
        return by_signs(reasoner, goal, known) if goal.op == "or" else None
    if bounded := arguments(goal.args[0], "dim"):
        if bounded[0].op == "sum":
            return reasoner.lemma("dim_of_sum", body_of(bounded[0]), *bounded[0].args[1:], goal.args[1], known=known)
        return None
    if equations := _matrix_sums(reasoner, goal, known):
        return rewriting(reasoner, goal, known, equations)
    if any(_is_mean_of_sum(t) and is_new(reasoner, goal, t) for t in find(law_of, goal)) and not find(is_extreme, goal):
        return None  # the method for means takes the sum out first
    if find(is_extreme, goal):
        return by_extreme_term(reasoner, goal, known)
    if indicators(goal):
        counts = [t for t in sums_in(goal) if any(arguments(part, "indicator") for part in subterms(t))]
        counts = [t for t in counts if t not in sums_in(indicators(goal)[0])]
        if fact := (counts and by_sums(reasoner, goal, known)) or by_indicators(reasoner, goal, known):
            return fact
    if find(lambda t: t.sort == VEC, goal) and (fact := by_two_values(reasoner, goal, known)):
        return fact
    if products := find(lambda t: t.op == "product", goal):
        return by_factors(reasoner, goal, known, products) or by_induction(reasoner, goal, known)
    if sums_in(goal):
        return by_sums(reasoner, goal, known)
    if not families(goal):
        return through_fact(reasoner, goal, known, lambda t: t.op == "sum")
    return (
        through_fact(reasoner, goal, known, lambda t: t.op == "sum")
        or _by_recursion(reasoner, goal, known)
        or by_extreme_term(reasoner, goal, known)
    )


def _written_out(reasoner: Reasoner, goal: Term, known: Known) -> list[Fact]:
    """Equations for the sums that plainly have no term, or just one."""
    facts = []
    for t in sums_in(goal):
        if (extra := difference(t.args[2], t.args[1])) is not None and extra <= 0:
            name = "vector_" * (t.sort == VEC) + ("sum_empty" if extra else "sum_single")
            facts.append(reasoner.lemma(name, body_of(t), *t.args[1:], known=known))
    return [fact for fact in facts if fact]


def _matrix_sums(reasoner: Reasoner, goal: Term, known: Known) -> list[Fact]:
    """Equations that turn what a sum of matrices does into a sum of vectors or of numbers."""
    facts = []
    for t in find(lambda t: t.op == "apply", goal):
        for symbol, name in (("*", "action_of_sum"), ("trace", "trace_of_sum")):
            if (args := arguments(t, symbol)) and args[0].op == "sum" and args[0].sort == MAT and t.sort != MAT:
                facts.append(reasoner.lemma(name, body_of(args[0]), *args[1:], *args[0].args[1:], known=known))
    if not facts and find(lambda t: t.op == "sum" and t.sort == MAT, goal):
        return reasoner.normal(goal, expanding_equations())[1]
    return [fact for fact in facts if fact]


def _is_mean_of_sum(t: Term) -> bool:
    is_number = t.sort in SCALARS
    return is_number and any((part.op == "sum" or is_extreme(part)) and part.loose for part in subterms(t))


def _by_recursion(reasoner: Reasoner, goal: Term, known: Known) -> Fact | None:
    sequences = recursive(known) if reasoner.depth <= 2 and families(goal) else set()
    if families(goal) & sequences and (fact := by_induction(reasoner, goal, known)):
        return fact
    if not sequences or not is_comparison(goal):
        return None
    return through_fact(reasoner, goal, known, lambda t: t.op == "apply" and t.args[0] in sequences)
