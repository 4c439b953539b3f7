"""The bridge between terms and sympy, which is slow to import: import this module only where it is needed.

sympy only suggests. It forgets domains and is sometimes wrong, so the kernel checks whatever comes of it.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from functools import reduce, wraps
from typing import Any, ParamSpec, TypeVar

import sympy

from ..kernel.operators import FUNCTIONS
from ..kernel.terms import INTEGER, SCALARS, Term, make
from .building import plus, product, term

Expression = Any
P = ParamSpec("P")
T = TypeVar("T")

_RENAMED = {"abs": "Abs", "min": "Min", "max": "Max", "ceil": "ceiling", "add": "Add", "mul": "Mul", "pow": "Pow"}
_NAMES = {op: _RENAMED.get(op, op) for op in FUNCTIONS if op != "div"}  # sympy's `div` is another function
_FUNCTIONS = {op: getattr(sympy, name) for op, name in _NAMES.items() if hasattr(sympy, name)}
_OPERATIONS = {function: op for op, function in _FUNCTIONS.items()}
_FUNCTIONS |= {
    "sub": lambda a, b: a - b,
    "div": lambda a, b: a / b,
    "neg": lambda a: -a,
    "log2": lambda a: sympy.log(a, 2),
    "normal_cdf": lambda a: sympy.erfc(-a / sympy.sqrt(2)) / 2,
    "e": lambda: sympy.E,
    "pi": lambda: sympy.pi,
    "infinity": lambda: sympy.oo,
    "minus_infinity": lambda: -sympy.oo,
}
# Functions that sympy may answer with, in terms of ours.
_SPELLED_OUT = {
    sympy.asinh: lambda x: sympy.log(x + sympy.sqrt(x**2 + 1)),
    sympy.acosh: lambda x: sympy.log(x + sympy.sqrt(x**2 - 1)),
    sympy.cot: lambda x: sympy.cos(x) / sympy.sin(x),
    sympy.sec: lambda x: 1 / sympy.cos(x),
    sympy.csc: lambda x: 1 / sympy.sin(x),
    sympy.loggamma: lambda x: sympy.log(sympy.gamma(x)),
}


class Inexpressible(ValueError):
    """sympy's answer is no real term of ours: it is infinite, complex, or uses another function."""


def suggestion(method: Callable[P, T]) -> Callable[P, T | None]:
    """sympy gives up by raising almost any exception, and then there is simply no suggestion."""

    @wraps(method)
    def guarded(*args: P.args, **options: P.kwargs) -> T | None:
        try:
            return method(*args, **options)
        except Exception:
            return None

    return guarded


def _is_enormous(t: Term) -> bool:
    """sympy would try to write out 9^9^9."""
    if t.op not in ("pow", "factorial", "binomial"):
        return False
    last = t.args[-1] if t.op == "pow" else t.args[0]
    return not last.free and (last.depth > 1 or last.op == "pow" or (last.op == "num" and abs(last.data) > 1000))


class Bridge:
    """One conversation with sympy. No name of the user's is passed on, so none is ever parsed.

    A term that sympy does not know becomes an unknown function of those of its variables that are `varying`, or else a
    symbol. Products that come back have their factors in the given `order` of variables.
    """

    def __init__(
        self,
        positive: Collection[Term] = (),
        order: Sequence[Term] = (),
        varying: Sequence[Term] = (),
        integers: bool = False,
    ) -> None:
        """With `integers`, sympy is told which symbols are integers."""
        self.positive, self.varying, self.integers = positive, varying, integers
        self.rank = {var: position for position, var in enumerate(order)}
        self.unknowns: dict[Term, Expression] = {}
        self.terms: dict[Expression, Term] = {}

    def expression(self, t: Term) -> Expression:
        if t.op == "num":
            return sympy.Rational(int(t.data.p), int(t.data.q))
        if t.op in _FUNCTIONS and not _is_enormous(t):
            return _FUNCTIONS[t.op](*map(self.expression, t.args))
        if t.plain not in self.unknowns:
            arguments = [self.expression(v) for v in self.varying if v in t.free and v is not t and v.sort in SCALARS]
            name, kind = f"x{len(self.unknowns)}", {"positive": True} if t in self.positive else {"real": True}
            if self.integers and t.sort == INTEGER:
                kind["integer"] = True
            unknown = sympy.Function(name, **kind)(*arguments) if arguments else sympy.Symbol(name, **kind)
            self.unknowns[t.plain], self.terms[unknown] = unknown, t
        return self.unknowns[t.plain]

    def term(self, x: Expression) -> Term:
        if x in self.terms:
            return self.terms[x]
        if x.is_Rational:
            return term(Fraction(int(x.p), int(x.q)))
        if x in (sympy.E, sympy.pi):
            return make("e" if x == sympy.E else "pi")
        if x.is_Add:
            return plus(*map(self.term, sorted(x.as_ordered_terms(), key=lambda part: not part.is_Rational)))
        if x.is_Mul or (x.is_Pow and x.exp.is_Rational):
            return self._product(x)
        if x.func in _SPELLED_OUT:
            return self.term(_SPELLED_OUT[x.func](*x.args))
        if x.func not in _OPERATIONS:
            raise Inexpressible
        op, args = _OPERATIONS[x.func], [self.term(arg) for arg in x.args]
        return make(op, *args) if len(args) == 1 else reduce(lambda a, b: make(op, a, b), args)

    def _product(self, x: Expression) -> Term:
        coefficient, rest = x.as_coeff_Mul()
        if not coefficient.is_Rational:
            raise Inexpressible
        powers = []
        for factor in rest.as_ordered_factors():
            base, e = factor.args if factor.is_Pow and factor.exp.is_Rational else (factor, sympy.S.One)
            if coefficient < 0 and base.is_Add and e.is_odd and any(a.could_extract_minus_sign() for a in base.args):
                coefficient, base = -coefficient, -base  # -1/(r - 1) reads better as 1/(1 - r)
            powers.append((self.term(base), Fraction(int(e.p), int(e.q))))
        powers.sort(key=lambda pair: max((self.rank.get(v, len(self.rank)) for v in pair[0].free), default=-1))
        return product(Fraction(int(coefficient.p), int(coefficient.q)), powers)

    def variables(self, x: Expression) -> set[Term]:
        return {var for symbol in x.free_symbols for var in self.terms[symbol].free}
