"""Upper bounds on one probability or mean that call for a new integrand: Chernoff's bound, and the root mean square."""

from __future__ import annotations

from collections.abc import Iterator

from ....algebra.building import times
from ....algebra.solving import root
from ....kernel.logic.rules import Fact
from ....kernel.scalar.polynomials import Poly, total
from ....kernel.terms import REAL, Term, make, number
from ..lemmas import call
from ..sums.estimates import cauchy_schwarz, root_of
from ..sums.expansion import Expansion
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
    elif body and mean.facts("independent_family") and find(lambda t: t.op == "sum", body):
        if body.op == "abs" or arguments(body, "norm"):
            yield _root_mean_square(mean, value, body)


def _root_mean_square(mean: Mean, value: Term, body: Term) -> Fact | None:
    square, part = mean.whole(squared(body.args[0] if body.op == "abs" else body)), mean.part(value)
    fact = part and cauchy_schwarz(mean, part, number(1), square, mean.unit())
    return fact and root_of(mean, fact)


def _has_exponential_moments(mean: Mean, event: Term) -> bool:
    """Whether something is known that may bound the exponential moments at every rate."""
    about = [fact.formula for fact in mean.known if families(fact.formula) & families(event)]
    general = [f for f in about if f.op == "forall" and find(lambda t: t.op == "symbol" and t.name == "mean", f)]
    laws = [f for f in about if arguments(f, "gaussian") or arguments(f, "independent_family")]
    return bool(laws) or any(f.data[1].name == "real" for f in general)


def _exponent(mean: Mean, value: Term) -> tuple[Expansion, Poly] | None:
    """The r for which the goal asks that the value be at most a multiple of exp(-r)."""
    expansion = Expansion()
    expansion.learn(fact.formula for fact in mean.known if not families(fact.formula))
    (name,) = expansion.poly(value).variables
    found = root(expansion.ctx, expansion.poly(gap(mean.goal)[0]), name)
    if not found or len(found.value.terms) != 1:
        return None
    (monomial,) = found.value.terms
    return expansion, -total(a.args[0] * e for a, e in monomial.powers if a.op == "exp")


def _chernoff(mean: Mean, value: Term, event: Term) -> Fact | None:
    """Markov's inequality for exp(rate*Z). If Z is sub-Gaussian and exp(-r) is its tail at t, the best rate is 2*r/t."""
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
    general = [fact for fact in mean.known if fact.formula.op == "forall" and fact.formula.data[1] == REAL]
    at_rate = [mean.reasoner.instance(fact, times(way, rate), known=mean.known) for fact in general for way in sides]
    mean.assume([fact for fact in at_rate if fact])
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
