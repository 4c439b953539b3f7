"""Upper bounds on one probability or mean that call for a new integrand: Chernoff's bound, and the root mean square."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from ....algebra.building import minus, over, plus, times
from ....algebra.solving import root
from ....kernel.logic import rules
from ....kernel.logic.rules import Fact
from ....kernel.scalar import normal
from ....kernel.scalar.polynomials import Poly, total
from ....kernel.terms import INTEGER, REAL, Term, bind, body_at, make, number, subterms
from ..lemmas import call
from ..sums.estimates import cauchy_schwarz, root_of
from ..sums.expansion import Expansion
from ..sums.extrema import limits_of
from ..sums.shapes import ZERO, arguments, at, families, find, gap
from ..sums.steps import concluded
from ..sums.study import squared
from .independence import all_at_once
from .means import Mean


def bounds(mean: Mean, value: Term) -> Iterator[Fact | None]:
    """Facts `value <= ...` that are worth trying for the mean's goal."""
    args = arguments(value, "Pr") or arguments(value, "mean")
    body = at(args[1], mean.variable) if args else None
    if body and arguments(value, "Pr"):
        yield all_at_once(mean, value)
        if _has_exponential_moments(mean, body):
            yield from _chernoff(mean, value, body)
    elif body and body.op == "greatest":
        yield _soft_maximum(mean, value, body)
    elif body and (body.op == "abs" or arguments(body, "norm")) and _has_known_law(mean, body):
        yield _root_mean_square(mean, value, body)


def _has_known_law(mean: Mean, body: Term) -> bool:
    about = [fact.formula for fact in mean.known if families(fact.formula) & families(body)]
    has_sum = find(lambda t: t.op == "sum", body)
    return any(arguments(f, "gaussian") or (has_sum and arguments(f, "independent_family")) for f in about)


def _root_mean_square(mean: Mean, value: Term, body: Term) -> Fact | None:
    square, part = mean.whole(squared(body.args[0] if body.op == "abs" else body)), mean.part(value)
    fact = cauchy_schwarz(mean, part, number(1), square, mean.unit()) if part else None
    both = fact and root_of(mean, fact)
    return both and rules.part(both, 0)


def _has_exponential_moments(mean: Mean, event: Term) -> bool:
    """Whether something is known that may bound the exponential moments at every rate."""
    about = [fact.formula for fact in mean.known if families(fact.formula) & families(event)]
    return _has_known_law(mean, event) or any(f.op == "forall" and f.data[1] == REAL for f in about)


def _soft_maximum(mean: Mean, value: Term, greatest: Term) -> Fact | None:
    """exp(rate*E[max]) is at most the sum of the exponential moments. For n sub-Gaussian terms and a bound B, the best
    rate is 2*log(n)/B; but if the facts speak of one rate only, it is that."""
    limits, reasoner = limits_of(greatest), mean.reasoner
    if not limits or not (asked := _ceiling(mean, value)):
        return None
    expansion, ceiling = asked
    j = reasoner.fresh(greatest.name, INTEGER, mean.known, mean.goal, mean.variable)
    term, general = body_at(greatest, j), [f for f in mean.known if f.formula.op == "forall"]
    powers = [t for f in general if families(f.formula) & families(term) for t in subterms(f.formula) if _is_power(t)]
    factors = [t.args[-1].args[0] for t in powers if t.args[-1].op == "mul" and families(t)]
    if not factors:
        return None
    count = plus(minus(*reversed(limits)), 1)
    rate = over(times(2, make("log", count)), expansion.term(ceiling)) if factors[0].loose else factors[0]
    mean.assume(_at_rates(mean, [rate]))
    moments = bind("sum", j, mean.whole(make("exp", make("mul", rate, term))).value, *limits)
    facts = []
    for small, large in (
        (moments, make("exp", times(rate, expansion.term(ceiling)))),
        (make("exp", times(rate, value)), moments),
    ):
        if not (fact := reasoner.prove(make("le", small, large), mean.known)):
            return None
        facts.append(fact)
    return concluded(reasoner, make("le", value, expansion.term(ceiling)), facts, mean.known)


def _is_power(t: Term) -> bool:
    return t.op == "exp" or (t.op == "pow" and t.args[0].op == "e")


def _at_rates(mean: Mean, rates: list[Term]) -> list[Fact]:
    """The facts that hold for every real number, at these."""
    general = [fact for fact in mean.known if fact.formula.op == "forall" and fact.formula.data[1] == REAL]
    instances = (mean.reasoner.instance(fact, rate, known=mean.known) for fact in general for rate in rates)
    return [fact for fact in instances if fact]


def _ceiling(mean: Mean, value: Term) -> tuple[Expansion, Poly] | None:
    """What the goal asks that the value be at most."""
    expansion = Expansion()
    expansion.learn(fact.formula for fact in mean.known if not families(fact.formula))
    (name,) = expansion.poly(value).variables
    found = root(expansion.ctx, expansion.poly(gap(mean.goal)[0]), name)
    return (expansion, found.value) if found else None


def _tail(event: Term, x: Term) -> tuple[list[Term], Term] | None:
    """Random deviations and a level, where the event says that one of the deviations reaches the level."""
    if event.op not in ("le", "lt", "ge", "gt"):
        return None
    small, large = event.args if event.op in ("le", "lt") else event.args[::-1]
    if x in small.free and x in large.free:
        return None
    if large.op == "abs" and x in large.free:
        return [large.args[0], times(-1, large.args[0])], small
    side, random, edge = (1, large, small) if x in large.free else (-1, small, large)
    if edge.op in ("add", "sub"):  # as in X >= mu + t
        return [times(side, make("sub", random, edge.args[0]))], times(
            side if edge.op == "add" else -side, edge.args[1]
        )
    return [times(side, random)], times(side, edge)


def _chernoff(mean: Mean, value: Term, event: Term) -> Iterator[Fact | None]:
    """Markov's inequality for exp(rate*Z). If the goal's bound on the tail at t is exp(-r), the rate is r/t, or twice
    that, which is the best for a sub-Gaussian Z."""
    tail, asked = _tail(event, mean.variable), _ceiling(mean, value)
    if not tail or not asked or len(asked[1].terms) != 1:
        return
    (deviations, level), (expansion, ceiling) = tail, asked
    t, (monomial,) = expansion.poly(level), ceiling.terms
    r = -total(a.args[0] * e for a, e in monomial.powers if a.op == "exp" and a.variables & t.variables)
    for logarithm in [] if r.terms else find(lambda u: u.op == "log", level)[:1]:  # a bound of delta
        r = expansion.poly(logarithm)
    is_linear = expansion.quotient(r, t).variables.isdisjoint(t.variables)
    if r.terms:
        rate = expansion.quotient(r * (1 if is_linear else 2), t)
        written = expansion.term(rate)
        if find(lambda u: u.op == "sqrt", level):  # keep the root as it stands, and out of the denominator
            written = times(expansion.term(expansion.quotient(r * 2, t * t)), level)
        each = ceiling * normal.exp(expansion.ctx, rate * t) * Fraction(1, len(deviations))
        yield _exponential_markov(mean, value, event, tail, written, expansion.term(each))


def _exponential_markov(
    mean: Mean, value: Term, event: Term, tail: tuple[list[Term], Term], rate: Term, ceiling: Term
) -> Fact | None:
    """The bound on the tail that follows if each exponential moment at this rate is at most the ceiling."""
    deviations, level = tail
    mean.assume(_at_rates(mean, [rate, times(-1, rate)]))
    moments = [mean.whole(make("exp", make("mul", rate, deviation))) for deviation in deviations]
    scale = make("exp", make("neg", make("mul", rate, level)))
    weights = [*((scale, moment) for moment in moments), (number(-1), mean.whole(call("indicator", event)))]
    facts = [mean.lift(ZERO, weights, "ge")]
    for moment in moments:
        facts.append(mean.reasoner.prove(make("le", moment.value, ceiling), mean.known) if all(facts) else None)
    bound = make("le", value, times(len(moments), scale, ceiling))
    return concluded(mean.reasoner, bound, list(filter(None, facts)), mean.known) if all(facts) else None
