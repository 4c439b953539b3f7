"""Parts and estimates for particular laws: normal variables, and bounded ones."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations
from typing import TYPE_CHECKING

from ....algebra.polys import coefficient_of, is_linear_in
from ....kernel.logic import rules
from ....kernel.logic.rules import Fact
from ....kernel.scalar.polynomials import total
from ....kernel.terms import Term, make, number
from ..lemmas import call
from ..sums.operators import Part
from ..sums.shapes import arguments, at, gap, is_comparison, replaced
from ..sums.study import Row, Study

if TYPE_CHECKING:
    from .means import Mean

HIGHEST_MOMENT = 8


def normal_parts(mean: Mean, study: Study) -> Iterator[Part]:
    """The moments, exponential moments and tails of each normal variable, as far as the integrands need them."""
    for _, law in mean.facts("gaussian"):
        variable = at(law[0], mean.variable)
        name = study.poly(variable).lone
        if name is None:
            continue
        keys = [key for key in study.monomials() if name in key.variables]
        degree = max((e for key in keys for m in key.terms for a, e in m.powers if a is name), default=0)
        for k in range(1, min(max(int(degree), 2), HIGHEST_MOMENT) + 1) if keys else ():
            yield _moment(mean, law, k)
        for key in keys:
            if rate := study.rate(key, name.poly):
                yield mean.given("gaussian_exponential", *law, study.term(rate))
        study.rows += _two_tails(study)
        for t in study.varying_unknowns():
            event = arguments(t, "indicator")
            if event and is_comparison(event[0]) and event[0].op == "le":
                p = -study.poly(gap(event[0])[0])
                if name in p.variables and is_linear_in(p, name):
                    slope = coefficient_of(p, name)
                    if not study.is_unknown(slope) and not study.is_unknown(p - slope * name.poly):
                        tail = mean.given("gaussian_below", *law, study.term(slope), study.term(p - slope * name.poly))
                        yield mean.restated(tail, t)


def _two_tails(study: Study) -> list[Row]:
    """An event that compares |d| with a level that is not negative, in terms of those that compare d and -d with it."""
    rows = []
    for t in study.varying_unknowns():
        event = arguments(t, "indicator")
        for size in (side for side in event[0].args if side.op == "abs") if event and event[0].op == "le" else ():
            tails = (study.poly(replaced(t, size, d)) for d in (size.args[0], make("neg", size.args[0])))
            rows.append(Row(total(tails) - study.poly(t) - int(size is event[0].args[0]), True))
    return rows


def _moment(mean: Mean, law: tuple[Term, ...], k: int) -> Part:
    return mean.given("gaussian_odd_moment" if k % 2 else "gaussian_even_moment", *law, number(k // 2))


def _hoeffding(mean: Mean, study: Study) -> Iterator[tuple[Term, ...]]:
    """X, its bounds and t, for each exp(t*X) with X bounded."""
    for name, (low, high) in study.ranges().items():
        for key in study.monomials():
            if rate := study.rate(key, name.poly):
                yield mean.function(study.term(name.poly)), study.term(low), study.term(high), study.term(rate)


def bounded_parts(mean: Mean, study: Study) -> Iterator[Part]:
    for values in dict.fromkeys(_hoeffding(mean, study)):
        f, _, _, t = values
        integrand = make("exp", make("mul", t, make("sub", at(f, mean.variable), call("mean", mean.law, f))))

        def prove(values: tuple[Term, ...] = values, integrand: Term = integrand) -> Fact | None:
            bound = mean.lemma("mean_hoeffding", *values)
            return bound and mean.by("mean_itself", [mean.function(integrand)], rules.part(bound, 0))

        for part in study.unless_present(mean.new_part(integrand, mean.whole(integrand).value, prove)):
            study.estimated.append(part)
            yield part


def estimates(mean: Mean, study: Study) -> Iterator[Fact | None]:
    for values in dict.fromkeys(_hoeffding(mean, study)):
        yield mean.lemma("mean_hoeffding", *values)
    for power, base in permutations(study.named.values(), 2):
        t = power.integrand
        if t.op == "pow" and t.args[1].free and t.args[0].plain is base.integrand.plain:
            yield mean.lemma("mean_power", mean.function(t.args[0]), t.args[1])
