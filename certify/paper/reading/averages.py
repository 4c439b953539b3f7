"""Terms for expectations, probabilities, and integrals against an unknown measure."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from certify.kernel.logic.functions import applied, reduced
from certify.kernel.sorts import MAT, VEC
from certify.kernel.terms import (
    BOOL,
    REAL,
    SCALARS,
    Term,
    make,
    number,
)
from certify.language.meanings import LAW, OUTCOME, binder

from .arithmetic import ALGEBRA, Arithmetic, Mismatch, alike, call, scalar
from .expressions import (
    EXPECTATION,
    Expr,
    is_letter,
    offset,
)

_HOLE = Expr("true")


class Averages(Arithmetic):
    @abstractmethod
    def formula(self, expr: Expr) -> Term: ...

    def weighted(self, measure: Expr, point: Term, value: Term) -> Term:
        """Any sigma-finite measure is a law with an unknown density."""
        key, indices = self.parameters(measure)
        weight = self.variables.notation(("density", key), "density", [*indices, point], REAL, "the measure")
        self.variables.supply(make("ge", weight, number(0)))
        return ALGEBRA.times(weight, alike(value, value)[0])

    def parameters(self, measure: Expr) -> tuple[Expr, list[Term]]:
        """A measure's form, and the indices and parameters that tell one of that form from another."""
        found: list[Expr] = []

        def form(expr: Expr, is_parameter: bool) -> Expr:
            base = offset(expr)[0]
            is_index = base is None or (is_letter(base) and self.sorts.is_integer(base.value))
            if is_index or (is_letter(expr) and (is_parameter or expr in self.variables.bound)):
                found.append(expr)
                return _HOLE
            is_event = expr.kind in ("relation", "unknown", "opaque")
            parts = [form(part, is_parameter or (is_event and at > 0)) for at, part in enumerate(expr.parts)]
            return expr.with_parts(tuple(parts))

        return form(measure, False), [self.term(part) for part in found]

    def law(self, measure: Expr) -> Term:
        """At the link's own outcome a conditional law is just a law. Elsewhere it depends on the outcome."""
        variables = self.variables
        if measure == EXPECTATION:
            return variables.function("law", "P", (), LAW, r"\mathbb{P}")
        key, indices = self.parameters(measure)
        if self.outcome is None or self.measure in (None, measure) or measure.value == "integral":
            return variables.notation(
                key, "Q", indices, LAW, "a conditional law" if measure.value != "integral" else "a measure"
            )
        head = variables.function(key, "K", [*(index.sort for index in indices), OUTCOME], LAW, "a conditional law")
        variables.unknown[head] = ""
        kernel = applied(head, *indices)
        is_event = any(part.kind in ("relation", "member") for part in measure.parts)
        if self.measure == EXPECTATION and not is_event:
            variables.supply(call("conditional", self.law(EXPECTATION), kernel))
            self.supply_known(measure, kernel)
        return applied(kernel, self.outcome)

    def supply_known(self, measure: Expr, kernel: Term) -> None:
        for part in sorted(self.chance.fixed.get(measure, ()), key=repr):
            if part.kind == "symbol" and not part.value.arity and self.chance.varies(part, EXPECTATION):
                with self.drawn_from(EXPECTATION) as outcome:
                    function = reduced(binder("fun", outcome, self.term(part)))
                self.variables.supply(call("known", kernel, function))

    @contextmanager
    def drawn_from(self, measure: Expr) -> Iterator[Term]:
        outer = self.outcome, self.measure
        with self.variables.binding(None, "w", OUTCOME) as outcome:
            self.outcome, self.measure = outcome, measure
            try:
                yield outcome
            finally:
                self.outcome, self.measure = outer

    def average(self, expr: Expr) -> Term:
        body, measure = expr.parts
        law = self.law(measure)
        is_kernel = self.outcome is not None and self.outcome in law.free and self.measure == EXPECTATION
        with self.drawn_from(EXPECTATION if is_kernel else measure) as outcome:
            value = self.formula(body) if expr.kind == "probability" else self.term(body)
            if expr.kind == "mean" and value.sort == BOOL:
                value = call("indicator", value)
            if measure.value == "integral":
                value = self.weighted(measure, outcome, value)
            function = reduced(binder("fun", outcome, value))
            square = reduced(binder("fun", outcome, make("pow", value, number(2)))) if value.sort in SCALARS else None
        if expr.kind == "probability":
            return call("Pr", law, function)
        if is_kernel:
            self.mean(self.law(EXPECTATION), function)
        mean = self.mean(law, function)
        if expr.kind == "mean":
            return mean
        if square is None:
            raise Mismatch
        self.mean(law, square)
        return call("covariance", law, function, function)

    def mean(self, law: Term, function: Term) -> Term:
        result = function.sort.args[1]
        if result == MAT:
            return self.variables.notation("mean", "mean_matrix", [law, function], MAT, "the mean of a matrix")
        suffix = "_vector" if result == VEC else ""
        self.variables.supply(call("integrable" + suffix, law, function))
        return call("mean" + suffix, law, function)

    def normal(self, drawn: Expr, measure: Expr) -> Term:
        """`X \\sim N(m, v)`, under a measure that leaves the law of X as it is."""
        subject, *parameters = drawn.parts
        if measure != EXPECTATION and measure.parts != (Expr("taken over", None, (subject,)),):
            raise Mismatch
        law = self.law(measure)
        with self.drawn_from(measure) as outcome:
            function = reduced(binder("fun", outcome, scalar(self.term(subject))))
            values = [scalar(self.term(parameter)) for parameter in parameters]
        if any(outcome in value.free for value in values):
            raise Mismatch
        return call("gaussian", law, function, *values)
