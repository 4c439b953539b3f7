"""Terms for symbols, and for arithmetic on numbers, vectors and matrices. What does not fit is an unknown function."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import reduce

from flint import fmpq

from certify.kernel.logic.functions import applied, reduced, spine
from certify.kernel.sorts import MAT, VEC
from certify.kernel.terms import BOOL, INTEGER, REAL, SCALARS, Sort, Term, make, number
from certify.language.errors import Source
from certify.language.meanings import arithmetic, binder
from certify.language.reading.algebra import Algebra
from certify.language.reading.core import ROW
from certify.language.signature import library_symbols

from .chance import Chance
from .expressions import Expr, Symbol, Unreadable, free_letters, walk
from .sorts import MATRIX, VECTOR, Sorts, factors
from .symbols import is_word
from .variables import Variables

SORTS = {VECTOR: VEC, MATRIX: MAT}
_NORM_NAMES = {"infty": "inf", "Fr": "F", "fro": "F"}

ALGEBRA = Algebra(Source("", ""), {})
call = ALGEBRA.symbol


class Mismatch(Exception):
    """The sorts of the parts give this notation no meaning."""


def as_argument(term: Term) -> Sort:
    return REAL if term.sort == INTEGER else term.sort


def scalar(term: Term) -> Term:
    if term.sort not in SCALARS:
        raise Mismatch
    return term


def zero(sort: Sort) -> Term:
    return next(symbol for symbol in library_symbols()["zero"] if symbol.sort == sort)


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
        self.no_numbers: set[Symbol] = set()  # arithmetic on these is unknown notation
        self.dependent: dict[Symbol, list[Expr]] = {}  # plain letters whose definitions hold these indices
        self.speaks_of_symmetry = False  # if the paper does not, its eigenvalues are not those of a quadratic form
        self.dimension_letter: Expr | None = None
        self.uses_dimension = False

    @abstractmethod
    def operand(self, expr: Expr) -> Term:
        """The term, which may be a row vector."""

    def term(self, expr: Expr) -> Term:
        term = self.operand(expr)
        if term.sort == ROW:
            return self.variables.notation("row", "transposed", [ALGEBRA.transposed(term)], VEC, "a row vector")
        return term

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
        last = [variables.bound[index] for index in self.dependent.get(symbol, ()) if index in variables.bound] + last
        if symbol.is_hidden:
            last = [bound for bound in variables.open if bound is not self.outcome] + last
        sorts = [value.sort if at < symbol.indices else as_argument(value) for at, value in enumerate(values)]
        latex = self.spellings.get(symbol, symbol.name)
        latex = rf"\nabla {latex}" if prefix else latex
        head = variables.function(
            (symbol, prefix), prefix + symbol.name, [*sorts, *(t.sort for t in last)], result, latex
        )
        variables.symbol[head] = symbol
        if (
            symbol.is_hidden
            or ((is_word(symbol.name) or symbol.letter == "Pi" or symbol.name.startswith("lambda_m")) and symbol.arity)
            or result == BOOL
            or symbol.name.startswith(("nabla", "hessian"))
        ):
            variables.unknown[head] = ""
        return applied(head, *values, *last)

    def known_symbol(self, expr: Expr) -> Term | None:
        """The identity matrix, an extreme eigenvalue, or an entry of a vector."""
        symbol, parts = expr.value, expr.parts
        if symbol.letter == "I" and not symbol.arity and "_hat" not in symbol.name and self.sort_of(expr) == MAT:
            return call("eye", self.dimension)
        if symbol.name in ("lambda_min", "lambda_max") and symbol.arity == len(parts) == 1:
            matrix = self.term(parts[0])
            is_symmetric = self.speaks_of_symmetry or any(part.kind == "top" for part in walk(parts[0]))
            return call(symbol.name, matrix, self.dimension) if matrix.sort == MAT and is_symmetric else None
        for dress in ("", "_bf", "_vec") if symbol.lower == 1 else ():
            whole = Expr("symbol", symbol._replace(name=symbol.name + dress, lower=0), parts[1:])
            if self.sorts.of(whole) == VECTOR and whole.value in self.mentioned and self.sort_of(expr) == REAL:
                index = self.term(parts[0])
                return call("entry", self.term(whole), index) if index.sort == INTEGER else None
        return None

    def function_of(self, expr: Expr, point: Sort) -> Term:
        """A symbol as a function of its first argument."""
        values: list[Term] = [self.term(part) for part in expr.parts]
        with self.variables.binding(None, "x", point) as x:
            values[expr.value.indices] = x
            return reduced(binder("fun", x, self.applied(Expr("symbol", expr.value, expr.parts), values, REAL)))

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
        if expr.kind in ("over", "integral", "limit", "derivative", "mean", "probability", "variance"):
            around = [*(self.term(part) for part in sorted(free_letters(expr), key=repr)), *self.outcomes()]
            return self.variables.notation(expr, "unknown", around, result or self.sort_of(expr), expr.kind)
        parts = [self.term(part) for part in expr.parts]
        is_hidden = (expr.kind == "opaque" and expr.value != "each") or (
            expr.kind == "unknown" and str(expr.value).startswith("\\")
        )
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
        left, right = alike(*map(self.operand, expr.parts))
        if left.sort in SCALARS:
            return make("add" if expr.kind == "+" else "sub", left, right)
        return ALGEBRA.plus(left, right if expr.kind == "+" else ALGEBRA.negated(right))

    def negative(self, expr: Expr) -> Term:
        return ALGEBRA.negated(self.operand(expr.parts[0]))

    def quotient(self, expr: Expr) -> Term:
        top, bottom = self.operand(expr.parts[0]), scalar(self.term(expr.parts[1]))
        if top.sort in SCALARS:
            return arithmetic("div", top, bottom)
        return ALGEBRA.times(arithmetic("div", number(1), bottom), top)

    def power(self, expr: Expr) -> Term:
        base, exponent = self.term(expr.parts[0]), scalar(self.term(expr.parts[1]))
        if base.op == "e":
            return make("exp", exponent)
        if base.sort == MAT and exponent is number(-1):
            self.variables.supply(call("invertible", base, self.dimension))
            return call("inverse", base, self.dimension)
        if base.sort == MAT and exponent in (number(2), number(3), number(4)):
            return ALGEBRA.product([base] * int(exponent.data))
        if base.sort == MAT and exponent.op == "num" and abs(exponent.data) == fmpq(1, 2):
            return self.root(base, is_inverted=exponent.data < 0)
        if base.sort == MAT:
            return self.unknown(expr, MAT, "power of a matrix")
        return make("pow", scalar(base), exponent)

    def root(self, matrix: Term, is_inverted: bool) -> Term:
        root = self.variables.notation("root", "root", [matrix], MAT, "the root of a matrix")
        self.variables.supply(make("eq", call("*", root, root), matrix))
        self.variables.supply(call("loewner", zero(MAT), root))
        if not is_inverted:
            return root
        self.variables.supply(call("invertible", root, self.dimension))
        return call("inverse", root, self.dimension)

    def transposed(self, expr: Expr) -> Term:
        inner = self.operand(expr.parts[0])
        if inner.sort not in SCALARS:
            return ALGEBRA.transposed(inner)
        if expr.value != "T":
            raise Mismatch
        return make("pow", inner, self.term(Expr("symbol", Symbol("T"))))

    def product(self, expr: Expr) -> Term:
        terms = [self.operand(factor) for factor in factors(expr)]
        if terms[-1] is number(0):  # which may be the zero vector
            return terms[-1]
        vectors = [term for term in terms if term.sort not in SCALARS]
        if expr.kind == "dot" and [term.sort for term in vectors] == [VEC, VEC]:
            terms = [*(term for term in terms if term.sort in SCALARS), ALGEBRA.inner(*vectors)]
        return ALGEBRA.product(terms)

    def function(self, expr: Expr) -> Term:
        values = [scalar(self.term(part)) for part in expr.parts]
        return make(expr.value, *values) if len(values) == 1 else reduce(lambda a, b: make(expr.value, a, b), values)

    def inner(self, expr: Expr) -> Term:
        left, right = alike(*map(self.term, expr.parts))
        if left.sort in SCALARS:
            raise Mismatch
        return ALGEBRA.inner(left, right)

    def trace(self, expr: Expr) -> Term:
        return call("trace", self.term(expr.parts[0]))

    def entry(self, expr: Expr) -> Term:
        return ALGEBRA.entry(*map(self.term, expr.parts))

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
        if inner.sort not in SCALARS and (known := ALGEBRA.norm(inner, _NORM_NAMES.get(tag, tag))) is not None:
            self.uses_dimension |= tag in ("1", "infty") and self.dimension_letter is not None
            return known
        if inner.sort == VEC and tag == "other" and self.sorts.of(expr.parts[1]) == MATRIX:
            return make("sqrt", call("inner", inner, call("*", self.term(expr.parts[1]), inner)))
        others = [self.term(part) for part in expr.parts[1:]]
        return self.unknown_norm(tag, inner, others, depth=2)

    def unknown_norm(self, tag: str, inner: Term, others: Sequence[Term], depth: int) -> Term:
        """Of a norm nothing is presumed but that it is homogeneous and subadditive."""
        head, arguments = spine(inner)
        if head.op == "symbol" and head.name == "*" and arguments[0].sort in SCALARS:
            rest = self.unknown_norm(tag, arguments[1], others, depth)
            return rest if arguments[0] is number(-1) else make("mul", make("abs", arguments[0]), rest)
        fix = "norm euclidean" if tag == "general" else ""
        size = self.variables.notation(
            ("norm", tag), f"norm_{tag}", [inner, *others], REAL, rf"\|\cdot\|_{{{tag}}}", fix
        )
        if head.op == "symbol" and head.name == "+" and depth and tag != "0":
            first, second = (self.unknown_norm(tag, part, others, depth - 1) for part in arguments)
            self.variables.supply(make("le", make("abs", size), make("add", first, second)))
        return make("abs", size)
