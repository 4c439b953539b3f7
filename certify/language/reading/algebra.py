"""Arithmetic on numbers, vectors and matrices, with norms and the dimension."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from ...kernel.errors import Rejected
from ...kernel.logic.functions import applied, reduced, spine
from ...kernel.printing import show_sort
from ...kernel.sorts import MAT, VEC
from ...kernel.terms import (
    BOOL,
    END,
    EXTENDED,
    INTEGER,
    REAL,
    SCALARS,
    Sort,
    Term,
    arrow,
    conjuncts,
    make,
    number,
    variable,
)
from ..meanings import arithmetic, binder
from ..tree import Node
from .core import ROW, Core

MAX_MATRIX_POWER = 8

_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "div"}
_TRANSPOSED = variable("transposed#", arrow(VEC, ROW))
_NORMS = {
    VEC: {"": "norm", "2": "norm", "1": "norm_one", "inf": "norm_max", "0": "nnz"},
    MAT: dict.fromkeys(("", "2", "op"), "operator_norm") | dict.fromkeys(("F", "Fro", "HS"), "frobenius"),
}


class Algebra(Core):
    def read_arithmetic(self, node: Node, wanted: Sort | None) -> Term:
        pending = []  # a long sum leans left, so walk down that side without recursion
        while node.kind in _ARITHMETIC:
            pending.append(node)
            node = node.parts[0]
        left = self.term(node)
        factors = [left]  # of the product that `left` is, if it holds vectors or matrices
        for step in reversed(pending):
            right = self.term(step.parts[1])
            if left.sort in SCALARS and right.sort in SCALARS:
                is_run = step.kind == "*" and step.parts[1].kind == "row"
                left = _continued(left, right) if is_run else arithmetic(_ARITHMETIC[step.kind], left, right)
                factors = [left]
                continue
            for side, term in zip(step.parts, (left, right), strict=True):
                if term.sort in (BOOL, EXTENDED, END) or term.sort.name == "->":
                    self.fitted(side, term, REAL)
            try:
                left = self.combined(step.kind, factors, left, right)
            except Rejected:
                sorts = f"{show_sort(left.sort)} and {show_sort(right.sort)}"
                fix = "a variable is real unless you give its sort, as in `forall u : vec: ...`"
                left = self.unknown(step, f"`{step.kind}` does not apply to {sorts}, in `{self.quote(step)}`", fix)
            factors = [*factors, right] if step.kind == "*" and left.sort in (ROW, MAT) else [left]
        return left

    def combined(self, sign: str, factors: Sequence[Term], left: Term, right: Term) -> Term:
        if sign in ("+", "-"):
            return self.plus(left, right if sign == "+" else self.negated(right))
        if sign == "/":
            return self.times(arithmetic("div", number(1), right), left)
        if left.sort == right.sort == VEC:
            return self.inner(left, right)
        return self.product([*factors, right]) if left.sort == ROW else self.times(left, right)

    def read_neg(self, node: Node, wanted: Sort | None) -> Term:
        inner = self.term(node.parts[0])
        if inner.op == "infinity":
            return make("minus_infinity")
        if node.value and node.parts[0].kind in ("row", "*", "/") and inner.sort in SCALARS:
            return self.with_first_negated(inner)
        return self.negated(inner if inner.sort in (VEC, MAT, ROW) else self.fitted(node.parts[0], inner, REAL))

    def with_first_negated(self, product: Term) -> Term:
        """LaTeX's -ab is (-a)*b, as in plain text."""
        if product.op not in ("mul", "div"):
            return self.negated(product)
        return make(product.op, self.with_first_negated(product.args[0]), product.args[1])

    def read_factorial(self, node: Node, wanted: Sort | None) -> Term:
        return make("factorial", self.real(node.parts[0]))

    def negated(self, term: Term) -> Term:
        if term.sort not in SCALARS:
            return self.times(number(-1), term)
        return number(-term.data) if term.op == "num" else make("neg", term)

    def plus(self, left: Term, right: Term) -> Term:
        if left.sort in SCALARS and right.sort in SCALARS:
            return make("add", left, right)
        if left.sort == right.sort == ROW:
            return self.transposed(self.plus(self.transposed(left), self.transposed(right)))
        return self.symbol("+", left, right)

    def times(self, left: Term, right: Term) -> Term:
        """The library has `*` for a number, or a matrix, times a vector or a matrix. The rest is written with that."""
        if right.sort in SCALARS:
            return make("mul", left, right) if left.sort in SCALARS else self.times(right, left)
        if right.sort == ROW and left.sort in SCALARS:
            return self.transposed(self.times(left, self.transposed(right)))
        if (left.sort, right.sort) == (VEC, ROW):
            return self.symbol("outer", left, self.transposed(right))
        if (left.sort, right.sort) == (ROW, VEC):
            return self.inner(self.transposed(left), right)
        if (left.sort, right.sort) == (ROW, MAT):
            return self.transposed(self.times(self.transposed(right), self.transposed(left)))
        return self.symbol("*", left, right)

    def product(self, factors: Sequence[Term]) -> Term:
        """Numbers go first, and matrices act on the vector after them: 2 x'ABy is 2*inner(x, A*(B*y))."""
        numbers: list[Term] = []
        others: list[Term] = []
        for factor in factors:
            while factor.sort == VEC and others and others[-1].sort in (MAT, ROW):
                factor = self.times(others.pop(), factor)
            if factor.sort == ROW and others and others[-1].sort == VEC:
                factor = self.times(others.pop(), factor)
            (numbers if factor.sort in SCALARS else others).append(factor)
        return reduce(self.times, [reduce(self.times, group) for group in (numbers, others) if group])

    def transposed(self, term: Term) -> Term:
        if term.sort == ROW:
            return term.args[1]
        if term.sort in SCALARS:
            return term
        return applied(_TRANSPOSED, term) if term.sort == VEC else self.symbol("transpose", term)

    def inner(self, left: Term, right: Term) -> Term:
        if left.sort == right.sort == MAT:
            return self.symbol("trace", self.times(self.transposed(left), right))
        if left.sort in SCALARS and right.sort in SCALARS:
            return make("mul", left, right)
        return self.symbol("inner", left, right)

    def norm(self, term: Term, which: str = "") -> Term | None:
        """The norm that the subscript `which` names, if it names one."""
        term = self.transposed(term) if term.sort == ROW else term
        if term.sort in SCALARS:
            return make("abs", term) if which in ("", "1", "2", "inf") else None
        name = _NORMS.get(term.sort, {}).get(which)
        return self.symbol(name, term) if name else None

    def magnitude(self, node: Node, term: Term) -> Term:
        """What single bars mean."""
        if term.sort == VEC:
            return self.symbol("norm", term)
        if spine(term)[0].op == "symbol" and spine(term)[0].name == "norm" and self.quote(node).startswith("||"):
            return term
        return make("abs", term) if term.sort in SCALARS else self.unknown(node)

    def entry(self, term: Term, *indices: Term) -> Term:
        if term.sort == MAT and len(indices) == 2:
            k = variable("k#entry", INTEGER)
            is_column = binder("fun", k, self.symbol("indicator", make("eq", k, indices[1])))
            term, indices = self.times(term, self.symbol("vector", is_column, indices[1])), indices[:1]
        if len(indices) != 1:
            raise Rejected(f"a term of sort {show_sort(term.sort)} has no entry with {len(indices)} indices")
        return self.symbol("entry", term, indices[0])

    def dimension(self, node: Node) -> Term:
        """The one dimension of all vectors and matrices: the user's, if exactly one is named."""
        setting = self.setting
        if setting.dimension is None:
            if len(set(setting.sizes)) > 1:
                message = f"`{self.quote(node)}` needs one dimension for all vectors, but several are named"
                raise self.error(node, message, "use one, since a smaller matrix may be padded with zeros")
            setting.dimension = setting.sizes[0] if setting.sizes else self.implied(node, "dimension", "d", INTEGER)
        return setting.dimension

    def eigenvalue(self, node: Node, name: str, matrix: Term) -> Term:
        """The library's extreme values of a quadratic form are eigenvalues only if the matrix is symmetric."""
        symmetry = make("eq", self.symbol("transpose", matrix), matrix)
        stated = [part for formula in self.setting.stated for part in conjuncts(formula)]
        if not _is_symmetric(matrix, stated):
            self.provisos.append(symmetry)
        return self.symbol(name, matrix, self.dimension(node))

    def inverse(self, node: Node, matrix: Term) -> Term:
        self.provisos.append(self.symbol("invertible", matrix, self.dimension(node)))
        return self.symbol("inverse", matrix, self.dimension(node))

    def matrix_power(self, node: Node, matrix: Term, exponent: Term) -> Term:
        if exponent.op != "num" or exponent.sort != INTEGER or not 0 < abs(exponent.data) <= MAX_MATRIX_POWER:
            return self.unknown(node, fix=f"a matrix may have a whole exponent of at most {MAX_MATRIX_POWER}")
        factor = matrix if exponent.data > 0 else self.inverse(node, matrix)
        return reduce(self.times, [factor] * int(abs(exponent.data)))

    def gradient(self, node: Node, function: Term) -> Term:
        """The gradient as a function. A function whose derivative appears is differentiable."""
        if function.sort == arrow(REAL, REAL):
            return self.differentiated(function)
        self.supply(self.symbol("differentiable", function, self.dimension(node)))
        return self.symbol("gradient", function, self.dimension(node))

    def differentiated(self, function: Term) -> Term:
        t, x = variable("t#derivative"), variable("x#derivative")
        value = make("apply", function, t)
        exists, derivative = (binder(op, t, value, x) for op in ("derivative_exists", "derivative"))
        self.supply(reduced(binder("forall", x, exists)))
        return reduced(binder("fun", x, derivative))


def _continued(left: Term, product: Term) -> Term:
    r"""LaTeX's a \cdot bc is (a*b)*c, as in plain text."""
    if product.op != "mul":
        return make("mul", left, product)
    return make("mul", _continued(left, product.args[0]), product.args[1])


def _call_of(term: Term) -> tuple[str, Sequence[Term]]:
    head, args = spine(term)
    return (head.name if head.op == "symbol" else ""), args


def _is_symmetric(matrix: Term, stated: Sequence[Term]) -> bool:
    """Whether that is plain from the way in which it is built, and from what is stated of its parts."""
    for formula in stated:
        name, args = _call_of(formula)
        if name == "loewner" and matrix in args:
            return True
        sides = formula.args if formula.op == "eq" and matrix in formula.args else ()
        if any(_call_of(side)[0] == "transpose" and side.args[1] is matrix for side in sides):
            return True
    name, args = _call_of(matrix)
    if name == "*" and args[0].sort == MAT:
        pairs = (args, args[::-1])
        return any(_call_of(one)[0] == "transpose" and one.args[1] is other for one, other in pairs)
    if name in ("+", "*", "inverse"):
        return all(_is_symmetric(arg, stated) for arg in args if arg.sort == MAT)
    return name in ("eye", "zero") or (name == "outer" and args[0] is args[1])
