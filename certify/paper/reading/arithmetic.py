"""Terms for symbols, and for arithmetic on numbers, vectors and matrices. What does not fit is an unknown function."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import reduce

from flint import fmpq

from certify.kernel.logic.functions import applied, reduced
from certify.kernel.sorts import MAT, VEC
from certify.kernel.terms import BOOL, INTEGER, REAL, SCALARS, Sort, Term, make, number
from certify.language.meanings import arithmetic, binder
from certify.search.methods.lemmas import call, zero

from .chance import Chance
from .expressions import Expr, Symbol, Unreadable
from .sorts import MATRIX, VECTOR, Sorts, factors
from .symbols import is_word
from .variables import Variables

SORTS = {VECTOR: VEC, MATRIX: MAT}
_VECTOR_NORMS = {"2": "norm", "1": "norm_one", "infty": "norm_max"}
_MATRIX_NORMS = dict.fromkeys(("", "2", "op"), "operator_norm") | dict.fromkeys(("F", "Fr", "fro", "Fro"), "frobenius")


class Mismatch(Exception):
    """The sorts of the parts give this notation no meaning."""


def as_argument(term: Term) -> Sort:
    return REAL if term.sort == INTEGER else term.sort


def scalar(term: Term) -> Term:
    if term.sort not in SCALARS:
        raise Mismatch
    return term


def scaled(factor: Term, term: Term) -> Term:
    return make("mul", factor, term) if term.sort in SCALARS else call("*", factor, term)


def negated(term: Term) -> Term:
    if term.sort not in SCALARS:
        return scaled(number(-1), term)
    return number(-term.data) if term.op == "num" else make("neg", term)


def alike(left: Term, right: Term) -> tuple[Term, Term]:
    """The two terms, with 0 as the zero vector or matrix where one is needed."""
    if left.sort in (VEC, MAT) and right is number(0):
        return left, zero(left.sort)
    if right.sort in (VEC, MAT) and left is number(0):
        return zero(right.sort), right
    if left.sort == BOOL or as_argument(left) != as_argument(right):
        raise Mismatch
    return left, right


class Arithmetic(ABC):
    def __init__(self, sorts: Sorts, chance: Chance, spellings: Mapping[Symbol, str], is_euclidean: bool) -> None:
        self.sorts, self.chance, self.spellings, self.is_euclidean = sorts, chance, spellings, is_euclidean
        self.variables = Variables()
        self.outcome: Term | None = None  # None at the one outcome at which the link is read
        self.measure: Expr | None = None  # that the outcome is drawn from
        self.differentiated: set[Symbol] = set()  # the functions whose gradient is the library's
        self.mentioned: set[Symbol] = set()  # by the link and its facts
        self.dimension_letter: Expr | None = None
        self.uses_dimension = False

    @abstractmethod
    def term(self, expr: Expr) -> Term: ...

    @property
    def dimension(self) -> Term:
        self.uses_dimension = True
        if self.dimension_letter is not None:
            return self.term(self.dimension_letter)
        return self.variables.function("dimension", "dimension", (), INTEGER, r"\mathrm{dim}")

    def sort_of(self, expr: Expr) -> Sort:
        if expr.kind == "symbol" and self.sorts.is_integer(expr.value):
            return INTEGER
        return SORTS.get(self.sorts.of(expr) or "", REAL)

    def outcomes(self, expr: Expr | None = None) -> list[Term]:
        """The outcome as a last argument, if the symbol depends on it."""
        if self.outcome is None or self.measure is None:
            return []
        return [self.outcome] if expr is None or self.chance.varies(expr, self.measure) else []

    def symbol(self, expr: Expr, result: Sort | None = None) -> Term:
        if expr in self.variables.bound:
            return self.variables.bound[expr]
        if result is None and (known := self.known_symbol(expr)) is not None:
            return known
        return self.applied(expr, [self.term(part) for part in expr.parts], result or self.sort_of(expr))

    def applied(self, expr: Expr, values: Sequence[Term], result: Sort, prefix: str = "") -> Term:
        symbol, variables = expr.value, self.variables
        last = self.outcomes(None if result == BOOL else expr)
        if symbol.is_hidden:
            last = [bound for bound in variables.open if bound is not self.outcome] + last
        sorts = [value.sort if at < symbol.indices else as_argument(value) for at, value in enumerate(values)]
        latex = self.spellings.get(symbol, symbol.name)
        latex = rf"\nabla {latex}" if prefix else latex
        head = variables.function(
            (symbol, prefix), prefix + symbol.name, [*sorts, *(t.sort for t in last)], result, latex
        )
        variables.symbol[head] = symbol
        if symbol.is_hidden or (is_word(symbol.name) and symbol.arity) or result == BOOL or symbol.name.startswith(("nabla", "hessian")):
            variables.unknown[head] = ""
        return applied(head, *values, *last)

    def known_symbol(self, expr: Expr) -> Term | None:
        """The identity matrix, an extreme eigenvalue, or an entry of a vector."""
        symbol, parts = expr.value, expr.parts
        if symbol.letter == "I" and not symbol.arity and "_hat" not in symbol.name and self.sort_of(expr) == MAT:
            return call("eye", self.dimension)
        if symbol.name in ("lambda_min", "lambda_max") and symbol.arity == len(parts) == 1:
            matrix = self.term(parts[0])
            return call(symbol.name, matrix, self.dimension) if matrix.sort == MAT else None
        whole = Expr("symbol", symbol._replace(lower=0), parts[1:])
        if symbol.lower == 1 and not symbol.arity and self.sorts.of(whole) == VECTOR and whole.value in self.mentioned and self.sort_of(expr) == REAL:
            index = self.term(parts[0])
            return call("entry", self.term(whole), index) if index.sort == INTEGER else None
        return None

    def function_of(self, expr: Expr, point: Sort) -> Term:
        """A symbol as a function of its first argument."""
        values: list[Term] = [self.term(part) for part in expr.parts]
        with self.variables.binding(None, "x", point) as x:
            values[expr.value.indices] = x
            return reduced(binder("fun", x, self.applied(expr._replace(kind="symbol"), values, REAL)))

    def gradient(self, expr: Expr) -> Term:
        values = [self.term(part) for part in expr.parts]
        point = values[expr.value.indices]
        if expr.value in self.differentiated and point.sort == VEC:
            function = self.function_of(expr, VEC)
            self.variables.supply(call("differentiable", function, self.dimension))
            return call("gradient", function, self.dimension, point)
        term = self.applied(expr, values, as_argument(point), "grad_")
        self.variables.unknown.update({v: "" for v in term.free if v.name.startswith("grad_")})
        return term

    def unknown(self, expr: Expr, result: Sort | None = None, latex: str = "") -> Term:
        """Notation that may be any function of its parts and of the outcome."""
        if expr.kind in ("over", "integral", "limit", "mean", "probability", "variance"):
            raise Unreadable("the sorts under a sum, an integral or an expectation do not fit")
        parts = [self.term(part) for part in expr.parts]
        is_hidden = expr.kind == "opaque" or (expr.kind == "unknown" and str(expr.value).startswith("\\"))
        is_local = not self.chance.is_integral or expr.kind != "norm"
        arguments = [*parts, *(self.outcomes() if is_hidden and is_local else [])]
        latex = latex or str(expr.value if expr.kind in ("opaque", "unknown") else expr.kind)
        name = latex if expr.kind == "unknown" and latex[-1].isalpha() else "unknown"
        return self.variables.notation((expr.kind, expr.value), name, arguments, result or self.sort_of(expr), latex)

    def number(self, expr: Expr) -> Term:
        return number(fmpq(*expr.value))

    def constant(self, expr: Expr) -> Term:
        if expr.value == "infinity":
            raise Unreadable("it speaks of infinity, and every term is presumed finite")
        return make(expr.value)

    def sum(self, expr: Expr) -> Term:
        left, right = alike(*map(self.term, expr.parts))
        if left.sort in SCALARS:
            return make("add" if expr.kind == "+" else "sub", left, right)
        return call("+", left, right if expr.kind == "+" else negated(right))

    def negative(self, expr: Expr) -> Term:
        term = self.term(expr.parts[0])
        return negated(alike(term, term)[0])

    def quotient(self, expr: Expr) -> Term:
        top, bottom = self.term(expr.parts[0]), scalar(self.term(expr.parts[1]))
        if top.sort in (VEC, MAT):
            return scaled(arithmetic("div", number(1), bottom), top)
        return arithmetic("div", scalar(top), bottom)

    def power(self, expr: Expr) -> Term:
        base, exponent = self.term(expr.parts[0]), scalar(self.term(expr.parts[1]))
        if base.op == "e":
            return make("exp", exponent)
        if base.sort == MAT and exponent is number(-1):
            self.variables.supply(call("invertible", base, self.dimension))
            return call("inverse", base, self.dimension)
        if base.sort == MAT and exponent is number(2):
            return call("*", base, base)
        if base.sort == MAT:
            return self.unknown(expr, MAT, "power of a matrix")
        return make("pow", scalar(base), exponent)

    def transposed(self, expr: Expr) -> Term:
        inner = self.term(expr.parts[0])
        if inner.sort == MAT:
            return call("transpose", inner)
        if inner.sort in SCALARS and expr.value == "T":
            return make("pow", inner, self.term(Expr("symbol", Symbol("T"))))
        return self.unknown(expr, as_argument(inner), "transpose")

    def product(self, expr: Expr) -> Term:
        """Numbers are taken out. The rest is multiplied from the right, where a row and a vector give a number."""
        numbers: list[Term] = []
        pending: list[tuple[Term, bool]] = []  # each with whether it is a row
        for factor in factors(expr):
            is_row = factor.kind == "top" and self.term(factor.parts[0]).sort == VEC
            term = self.term(factor.parts[0] if is_row else factor)
            if term.sort in SCALARS:
                numbers.append(term)
            else:
                pending.append((alike(term, term)[0], is_row))
        result: Term | None = None
        while pending:
            term, is_row = pending.pop()
            if result is None and is_row:
                if not pending or pending[-1][1] or pending[-1][0].sort != VEC:
                    raise Mismatch
                result = call("outer", pending.pop()[0], term)
            elif result is None:
                result = term
            elif term.sort == MAT:
                result = call("*", term, result)
            elif result.sort == VEC and (is_row or expr.kind == "dot"):
                numbers.append(call("inner", term, result))
                result = None
            else:
                raise Mismatch
        coefficient = reduce(scaled, numbers) if numbers else None
        if result is None or coefficient is None:
            return result or coefficient or number(1)
        return scaled(coefficient, result)

    def function(self, expr: Expr) -> Term:
        values = [scalar(self.term(part)) for part in expr.parts]
        return make(expr.value, *values) if len(values) == 1 else reduce(lambda a, b: make(expr.value, a, b), values)

    def inner(self, expr: Expr) -> Term:
        left, right = alike(*map(self.term, expr.parts))
        if left.sort == MAT:
            return call("trace", call("*", call("transpose", left), right))
        if left.sort != VEC:
            raise Mismatch
        return call("inner", left, right)

    def trace(self, expr: Expr) -> Term:
        matrix = self.term(expr.parts[0])
        if matrix.sort != MAT:
            raise Mismatch
        return call("trace", matrix)

    def entry(self, expr: Expr) -> Term:
        whole, index = map(self.term, expr.parts)
        if whole.sort != VEC or index.sort != INTEGER:
            raise Mismatch
        return call("entry", whole, index)

    def bars(self, expr: Expr) -> Term:
        inner = self.term(expr.parts[0])
        if inner.sort == VEC:
            return call("norm", inner)
        return make("abs", inner) if inner.sort in SCALARS else self.unknown(expr, REAL, "bars")

    def norm(self, expr: Expr) -> Term:
        tag = expr.value or ("2" if self.is_euclidean else "general")
        if self.chance.is_integral and tag != "2":  # the norm of a function, and not of its value at a point
            outer, self.outcome = self.outcome, None
            try:
                return make(
                    "abs", self.variables.notation(expr, "norm_of", list(self.variables.bound.values()), REAL, "norm")
                )
            finally:
                self.outcome = outer
        inner = self.term(expr.parts[0])
        name = _VECTOR_NORMS.get(tag) if inner.sort == VEC else _MATRIX_NORMS.get(tag) if inner.sort == MAT else None
        if name:
            self.uses_dimension |= tag in ("1", "infty") and self.dimension_letter is not None
            return call(name, inner)
        if inner.sort == VEC and tag == "other" and self.sorts.of(expr.parts[1]) == MATRIX:
            return make("sqrt", call("inner", inner, call("*", self.term(expr.parts[1]), inner)))
        others = [self.term(part) for part in expr.parts[1:]]
        fix = "norm euclidean" if tag == "general" else ""
        size = self.variables.notation(
            ("norm", tag), f"norm_{tag}", [inner, *others], REAL, rf"\|\cdot\|_{{{tag}}}", fix
        )
        return make("abs", size)
