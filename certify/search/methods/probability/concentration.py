"""Upper bounds on one probability or mean that call for a new integrand: Chernoff's bound, and the root mean square."""

from __future__ import annotations

from collections.abc import Iterator

from ....algebra.building import minus, over, plus, times
from ....algebra.solving import root
from ....kernel.logic import rules
from ....kernel.logic.rules import Fact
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
            yield _chernoff(mean, value, body)
    elif body and body.op == "greatest":
        yield _soft_maximum(mean, value, body)
    elif body and (body.op == "abs" or arguments(body, "norm")) and mean.facts("independent_family"):
        yield _root_mean_square(mean, value, body) if find(lambda t: t.op == "sum", body) else None


def _root_mean_square(mean: Mean, value: Term, body: Term) -> Fact | None:
    square, part = mean.whole(squared(body.args[0] if body.op == "abs" else body)), mean.part(value)
    fact = cauchy_schwarz(mean, part, number(1), square, mean.unit()) if part else None
    both = fact and root_of(mean, fact)
    return both and rules.part(both, 0)


def _has_exponential_moments(mean: Mean, event: Term) -> bool:
    """Whether something is known that may bound the exponential moments at every rate."""
    about = [fact.formula for fact in mean.known if families(fact.formula) & families(event)]
    general = [f for f in about if f.op == "forall" and find(lambda t: t.op == "symbol" and t.name == "mean", f)]
    laws = [f for f in about if arguments(f, "gaussian") or arguments(f, "independent_family")]
    return bool(laws) or any(f.data[1].name == "real" for f in general)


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


def _exponent(mean: Mean, value: Term) -> tuple[Expansion, Poly] | None:
    """The r for which the goal asks that the value be at most a multiple of exp(-r)."""
    asked = _ceiling(mean, value)
    if not asked or len(asked[1].terms) != 1:
        return None
    expansion, (monomial,) = asked[0], asked[1].terms
    return expansion, -total(a.args[0] * e for a, e in monomial.powers if a.op == "exp")


def _chernoff(mean: Mean, value: Term, event: Term) -> Fact | None:
    """Markov's inequality for exp(rate*Z). For a sub-Gaussian Z whose tail at t is exp(-r), the best is 2*r/t."""
    if event.op not in ("le", "lt", "ge", "gt") or not (found := _exponent(mean, value)):
        return None
    (expansion, r), (small, large) = found, event.args if event.op in ("le", "lt") else event.args[::-1]
    x = mean.variable
    if x in small.free and x in large.free:
        return None
    side, deviation, level = (1, large, small) if x in large.free else (-1, small, times(-1, large))
    sides = [side]
    if deviation.op == "abs" and side > 0:
        deviation, sides = deviation.args[0], [1, -1]
    elif level.op in ("add", "sub") or (side < 0 and large.op in ("add", "sub")):  # as in X >= mu + t
        edge = small if side > 0 else large
        deviation = make("sub", deviation, edge.args[0])
        level = times(side if edge.op == "add" else -side, edge.args[1])
    if not r.terms:  # the goal bounds the tail by delta, and the level holds log(1/delta)
        logarithms = find(lambda t: t.op == "log", level)
        if not logarithms:
            return None
        r = expansion.poly(logarithms[0])
    rate = expansion.term(expansion.quotient(r * 2, expansion.poly(level)))
    mean.assume(_at_rates(mean, [times(way, rate) for way in sides]))
    moments = [mean.whole(make("exp", make("mul", times(way, rate), deviation))) for way in sides]
    scale = make("exp", make("neg", make("mul", rate, level)))
    weights = [*((scale, moment) for moment in moments), (number(-1), mean.whole(call("indicator", event)))]
    lifted = mean.lift(ZERO, weights, "ge")
    ceiling = make("exp", expansion.term(r))
    facts = [mean.reasoner.prove(make("le", moment.value, ceiling), mean.known) for moment in moments] if lifted else []
    if not lifted or not all(facts):
        return None
    bound = make("le", value, times(len(sides), scale, ceiling))
    return concluded(mean.reasoner, bound, [lifted, *filter(None, facts)], mean.known)
