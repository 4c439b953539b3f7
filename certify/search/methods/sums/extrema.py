"""The greatest and the least of finitely many terms: each is one of the terms, and bounds the others."""

from __future__ import annotations

from ....algebra.building import plus
from ....algebra.convert import tidy
from ....kernel.logic import rules
from ....kernel.logic.functions import reduced
from ....kernel.logic.rules import Fact
from ....kernel.terms import INTEGER, Term, conjuncts, make
from ..reasoner import GLANCE, Reasoner
from .shapes import body_of, closed_terms, families, find
from .steps import Known, in_use, obtaining, rewriting, using

MOST = 4
EXTREMES = ("greatest", "least")


def is_extreme(t: Term) -> bool:
    return t.op in EXTREMES and t.data[1] == INTEGER


def _range_of(t: Term) -> Term:
    return reduced(make("fun", t.args[1], data=t.data))


def limits_of(t: Term) -> tuple[Term, Term] | None:
    """The ends of the range of a greatest or least term, or of its twin, if the range states both."""
    if t.op.removesuffix("_exists") not in EXTREMES or t.data[1] != INTEGER:
        return None
    index, ends = make("bound", data=(0, INTEGER)), {}
    for part in conjuncts(t.args[1]):
        if part.op in ("le", "lt", "ge", "gt"):
            small, large = part.args if part.op in ("le", "lt") else part.args[::-1]
            for side, other, way in ((small, large, -1), (large, small, 1)):
                if side is index and not other.loose and other.sort == INTEGER:
                    ends[way] = tidy(plus(other, way)) if part.op in ("lt", "gt") else other
    return (ends[1], ends[-1]) if len(ends) == 2 else None


def attained(reasoner: Reasoner, twin: Term, known: Known) -> Fact | None:
    """That the greatest or least term exists, if the range is finite and holds one of its ends."""
    limits = limits_of(twin)
    for end in limits or ():
        assert limits is not None
        if fact := reasoner.lemma("finite_extremes", body_of(twin), _range_of(twin), *limits, end, known=known):
            return rules.part(fact, EXTREMES.index(twin.op.removesuffix("_exists")))
    return None


def _compared(reasoner: Reasoner, bounds: Known, places: list[Term], known: Known) -> list[Fact]:
    """Each extreme against the terms at the places of the others."""
    with reasoner.limited(5 * GLANCE):
        pairs = (
            (bound, place) for bound, own in zip(bounds, places, strict=True) for place in places if place is not own
        )
        return [fact for bound, place in pairs if (fact := reasoner.instance(bound, place, known=known))]


def by_extreme_term(reasoner: Reasoner, goal: Term, known: Known) -> Fact | None:
    """The goal with names for the places of its extremes, or else of those in the facts about its sequences."""
    near = [f.formula for f in known if not f.formula.quantified and families(f.formula) & families(goal)]
    own = [t for t in find(is_extreme, goal) if t.plain not in in_use(reasoner)]
    extremes = own or [t for t in find(is_extreme, *near) if t.plain not in in_use(reasoner)]

    places: list[Term] = []
    bounds: list[Fact] = []

    def named(waiting: list[Term], known: Known, equations: list[Fact]) -> Fact | None:
        if not waiting:
            return rewriting(reasoner, goal, (*known, *_compared(reasoner, bounds, places, known)), equations)
        extreme = waiting[0]
        existence = reasoner.lemma(f"{extreme.op}_term", body_of(extreme), _range_of(extreme), known=known)

        def prove(place: Term, facts: Known) -> Fact | None:
            found = [f for f in facts if f.formula.op == "eq" and f.formula.args[0].plain is extreme.plain]
            places.append(place)
            bounds.extend(fact for fact in facts if fact.formula.op == "forall")
            return named(waiting[1:], (*known, *facts), [*equations, *found])

        return existence and obtaining(reasoner, existence, goal, known, prove)

    # One that lies inside another is named at a later visit, when it has become a term of the goal itself.
    outermost = [t for t in extremes if not any(t is not other and t in closed_terms(other) for other in extremes)]
    with using(reasoner, [t.plain for t in outermost[:MOST]]):
        return named(outermost[:MOST], known, []) if outermost else None
