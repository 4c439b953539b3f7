"""The tower rule, and taking out what is known."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ....kernel.logic import rules
from ....kernel.logic.functions import spine
from ....kernel.logic.rules import Fact
from ....kernel.terms import INTEGER, RELATIONS, Term, make, subterms
from ...logic.context import parts
from ..lemmas import call
from ..reasoner import Reasoner
from ..sums.operators import Part
from ..sums.shapes import ZERO, arguments, at, find, function, law_of
from ..sums.steps import Known, by_lemma, glance, in_use
from ..sums.study import Study

if TYPE_CHECKING:
    from .means import Mean


def known_under(reasoner: Reasoner, law: Term, x: Term, known: Known) -> list[tuple[Fact, Fact]]:
    """If the law is K(w): each fact `known(K, Y)`, with the equation Y(x) = Y(w) as a hypothesis."""
    if law.op != "apply" or law.args[1].sort != x.sort:
        return []
    kernel, w = law.args
    waiting, found = list(known), dict[Term, tuple[Fact, Fact]]()
    for fact in waiting:
        further = None
        if (args := arguments(fact.formula, "conditioned_on")) and args[1].plain is kernel.plain:
            further = by_lemma(reasoner, "conditioning", args, [fact], known)
        elif (args := arguments(fact.formula, "conditional")) and args[1].plain is kernel.plain:
            further = by_lemma(reasoner, "conditional_known", args, [fact], known)
        elif (args := arguments(fact.formula, "known")) and args[0].plain is kernel.plain:
            if pair := arguments(at(args[1], x), "pair"):
                further = by_lemma(reasoner, "known_parts", (kernel, *(function(x, y) for y in pair)), [fact], known)
            elif x in at(args[1], x).free:
                found[args[1].plain] = fact, rules.assume(make("eq", at(args[1], x), at(args[1], w)))
        waiting += parts(further) if further else []
    return list(found.values())


def restricted(
    mean: Mean, known: Fact, equation: Fact, value: Term, proof: Fact, pointwise: Fact
) -> tuple[Fact | None, Fact | None]:
    """Restrict an integrand to where Y(x) = Y(w). That keeps its mean, and frees the pointwise fact of the equation."""
    reasoner, event, (kernel, w) = mean.reasoner, equation.formula, mean.law.args
    relation, integrand = pointwise.formula.op, pointwise.formula.args[0]
    evidence = reasoner.evidence([event], mean.known)
    if evidence is None or relation == "gt":
        return None, None
    values = kernel, arguments(known.formula, "known")[1], mean.function(integrand), w, value
    name = "masked_sign" if relation == "ge" else "masked_zero"
    return (
        by_lemma(reasoner, "mean_restricted", values, [known, proof], mean.known),
        by_lemma(reasoner, name, (event, integrand), [rules.discharge(event, pointwise, evidence)], mean.known),
    )


def worth_trying(mean: Mean, whole: Part) -> list[Fact]:
    """The kernels with a mean in the integrand or in a fact about its variables, the latest of a sequence first."""
    ours, facts = _variables(whole.integrand), () if by_tower in in_use(mean.reasoner) else mean.inside
    statements = [fact.formula for fact in facts if fact.formula.op in (*RELATIONS, "forall")]
    values = [t for t in subterms(*statements) if law_of(t) and _variables(spine(t)[1][1]) & ours]
    laws = (law_of(t) for t in (*subterms(whole.integrand), *values))
    used = {law.args[0].plain for law in laws if law and law.op == "apply"}
    found: list[Fact] = []
    for fact in mean.kernels:
        if _kernel(fact).plain in used and all(_kernel(other).plain is not _kernel(fact).plain for other in found):
            is_latest = found and _is_later(mean, _kernel(fact), _kernel(found[0]))
            found.insert(0 if is_latest else len(found), fact)
    return found


def _variables(t: Term) -> set[Term]:
    """The random variables in a term, where the members of a sequence count as different."""
    return {part.plain for part in find(lambda u: u.op != "fun" and _is_random(u), t)}


def _is_random(t: Term) -> bool:
    return t.sort.name == "->" and t.sort.args[1].name != "->" and spine(t)[0].op == "var"


def _kernel(conditional: Fact) -> Term:
    return arguments(conditional.formula, "conditional")[1]


def _is_later(mean: Mean, kernel: Term, other: Term) -> bool:
    alike = kernel.op == other.op == "apply" and kernel.args[1].sort == other.args[1].sort == INTEGER
    return alike and bool(glance(mean.reasoner, make("gt", kernel.args[1], other.args[1]), mean.known))


def by_tower(mean: Mean, conditional: Fact, integrand: Term, whole: Part, relation: str) -> Fact | None:
    """A mean is >= 0, or is 0, if each conditional mean is. One that does not exist counts as 0."""
    kernel, f = _kernel(conditional), mean.function(integrand)
    law = at(kernel, mean.variable)
    each = make("implies", call("integrable", law, f), make(relation, call("mean", law, f), ZERO))
    fact = whole.proof and mean.reasoner.prove(each, (*(mean.known if mean.equations else mean.inside), conditional))
    name = "conditional_sign" if relation == "ge" else "conditional_zero"
    return fact and mean.by(name, (kernel, f, whole.value), conditional, whole.proof, mean.generalized(fact))


def tower_parts(mean: Mean, study: Study, term: Term) -> Iterator[Part]:
    """For a conditional mean among the integrands: it has the same mean as what it averages."""
    x = mean.variable
    args = arguments(term, "mean") or arguments(term, "Pr")
    if not args or x in args[1].free:
        return
    for conditional in mean.kernels:
        kernel = _kernel(conditional)
        if at(kernel, x).plain is args[0].plain:
            is_mean = bool(arguments(term, "mean"))
            inner = mean.whole(at(args[1], x) if is_mean else call("indicator", at(args[1], x)))

            def prove(conditional: Fact = conditional, kernel: Term = kernel, inner: Part = inner) -> Fact | None:
                if arguments(term, "Pr"):
                    return mean.by("probability_tower", (kernel, args[1]), conditional)
                return mean.by("mean_tower", (kernel, args[1], inner.value), conditional, inner.proof)

            yield mean.cancelling(mean.new_part(term, inner.value, prove), inner)
            yield from study.unless_present(inner)
            return
