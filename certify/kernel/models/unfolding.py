"""Turning a formula into one about numbers alone, by putting in what a model gives to its variables."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import count
from typing import Any

from ..errors import Rejected, TooLarge, require
from ..logic.functions import spine
from ..operators import BINDERS, bound_arguments
from ..sorts import BOOL, INTEGER, MAT, ORDERED, REAL, SCALARS, VEC, Sort
from ..terms import FALSE, RELATIONS, TRUE, Term, bind, conjuncts, make, number, variable
from . import calculus
from .folding import ONE, ZERO, every, fold, indicator, some, total, truth
from .model import Model, is_finite, signature
from .symbols import IN_DIMENSION, SYMBOLS, equal, identity, plus, scaled

MAX_STEPS = 300_000
MAX_TERMS = 64  # of a sum that is written out
MARGIN = 2  # integers beyond the window that a quantifier takes one by one, since indices are shifted
Scope = tuple[Any, ...]  # the values of the bound variables, innermost first
_EXTREMA = {"sup": "max", "greatest": "max", "inf": "min", "least": "min"}


def _curried(function: Callable[..., Any], arity: int, *given: Any) -> Any:
    return function(*given) if len(given) == arity else lambda x: _curried(function, arity, *given, x)


def _flat(value: Any) -> list[Term]:
    return [x for part in value for x in _flat(part)] if isinstance(value, list) else [value]


def _numeral(term: Term) -> int:
    require(term.op == "num" and term.data.q == 1, "a model needs a whole number here")
    return int(term.data.p)


def _quantified(op: str, variables: Sequence[Term], body: Term) -> Term:
    for var in reversed(variables):
        body = bind(op, var, body) if var in body.free else body
    return body


class Unfolding:
    """If the `provisos` are true, each formula and its `value` are true together, in the total reading."""

    def __init__(self, model: Model, numbers: Mapping[Term, Term]) -> None:
        self.model, self.numbers = model, numbers
        self.provisos: dict[Term, None] = {}
        self._closed: dict[Term, Any] = {}
        self._spans: dict[Term, tuple[float, float]] = {}  # of the integer variables that run beyond the window
        self._names, self.steps = count(), 0

    def fresh(self, sort: Sort = REAL) -> Term:
        return variable(f"#{next(self._names)}", sort)

    def value(self, term: Term, scope: Scope = ()) -> Any:
        if term in self._closed:
            return self._closed[term]
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise TooLarge("the model takes too long to put in")
        found = self._value(term, scope)
        if not term.loose:
            self._closed[term] = found
        return found

    def _value(self, term: Term, scope: Scope) -> Any:
        op, args = term.op, term.args
        if op == "bound":
            return scope[term.data[0]]
        if op == "var":
            return self.variable(term)
        if op == "symbol":
            return self._symbol(term)
        if op == "apply":
            return self.value(args[0], scope)(self.value(args[1], scope))
        if op in BINDERS:
            return self._binder(term, scope)
        if not args:
            return term
        first = self.value(args[0], scope)
        if (op, first) in (("and", FALSE), ("or", TRUE), ("implies", FALSE)):  # the right side is often long
            return truth(op != "and")
        values = [first, *(self.value(arg, scope) for arg in args[1:])]
        if op in ("eq", "ne") and args[0].sort not in ORDERED:
            return equal(*values) if op == "eq" else fold("not", equal(*values))
        if op == "le" and (fact := self._dimension_bound(args[0], values[1])):
            return fact
        return self._compared(op, *values) if op in RELATIONS else fold(op, *values)

    def _dimension_bound(self, left: Term, right: Term) -> Term | None:
        """No vector or matrix of the model reaches beyond its dimension."""
        function = spine(left)[0]
        measures = function.op == "symbol" and function.name in ("dim", "rows", "columns")
        return TRUE if measures and right.op == "num" and right.data >= self.model.dimension else None

    # ---- Integers beyond the window

    def _span(self, term: Term) -> tuple[float, float]:
        """Bounds on an index, as far as its form shows."""
        if term.op == "num" and term.data.q == 1:
            return int(term.data.p), int(term.data.p)
        if term.op in ("add", "sub"):
            (a, b), (c, d) = map(self._span, term.args)
            return (a + c, b + d) if term.op == "add" else (a - d, b - c)
        return self._spans.get(term, (-math.inf, math.inf))

    def _compared(self, op: str, left: Term, right: Term) -> Term:
        if left.sort == right.sort == INTEGER:
            low, high = self._span(make("sub", left, right))
            at_ends = {getattr(operator, op)(end, 0) for end in (low, high)}
            if len(at_ends) == 1 and (op not in ("eq", "ne") or not low <= 0 <= high):
                return truth(at_ends.pop())
        return fold(op, left, right)

    # ---- Variables

    def variable(self, var: Term) -> Any:
        if var in self.numbers or var in self.model.definitions:
            return self.value(self.numbers.get(var) or self.model.definitions[var])
        require(var in self.model.tables, "a variable has no value")
        sources, target = signature(var.sort)
        self.model.width(target)  # rejects a sort that has no coordinates

        def looked_up(*values: Any) -> Any:
            indices, numbers = list[Any](), list[Term]()
            for sort, value in zip(sources, values, strict=True):
                require(sort in (*SCALARS, VEC, MAT) or is_finite(sort), "a model has no functions of this sort")
                if sort == INTEGER or is_finite(sort):
                    indices.append(value)
                if not is_finite(sort):
                    numbers += _flat(value)
            return self._shaped(self._row(var, (), indices, numbers), target, var.sort == target)

        return _curried(looked_up, len(sources))

    def _row(self, var: Term, key: tuple[int, ...], indices: Sequence[Any], numbers: Sequence[Term]) -> list[Term]:
        """The coordinates at some arguments. If an index is not known, every row that it may choose takes part."""
        if not indices:
            try:
                row = self.model.tables[var][key]
            except KeyError:
                return [ZERO] * self.model.width(signature(var.sort)[1])
            return [self._coordinate(coordinate, numbers) for coordinate in row]
        index, (low, high) = indices[0], self.model.window
        if isinstance(index, int):
            return self._row(var, (*key, index), indices[1:], numbers)
        first, last = (int(min(max(end, low), high)) for end in self._span(index))
        rows = [self._row(var, (*key, k), indices[1:], numbers) for k in range(first, last + 1)]
        if all(row == rows[0] for row in rows):
            return rows[0]
        nearest = make("min", make("max", index, number(low)), number(high))
        chosen = [indicator(make("eq", nearest, number(k))) for k in range(first, last + 1)]
        return reduce(plus, map(scaled, chosen, rows))

    def _coordinate(self, coordinate: Term, numbers: Sequence[Term]) -> Term:
        found = self.value(coordinate)
        sources = signature(coordinate.sort)[0]
        require(len(sources) <= len(numbers) and set(sources) <= {REAL}, "a coordinate has the wrong arguments")
        for argument in numbers[: len(sources)]:
            found = found(argument)
        return found  # type: ignore[no-any-return]

    def _shaped(self, row: list[Term], sort: Sort, whole: bool) -> Any:
        n = self.model.dimension
        if sort.name == "law":
            # Each outcome of a claim's own law has weight, or else "everywhere" would say more than "almost surely".
            signs = [fold("gt" if whole else "ge", weight, ZERO) for weight in row]
            self.provisos[every([*signs, fold("eq", total(row), ONE)])] = None
        if is_finite(sort):
            require(0 <= _numeral(row[0]) < self.model.outcomes, "there is no such outcome")
            return _numeral(row[0])
        if sort == MAT:
            return [row[n * i : n * (i + 1)] for i in range(n)]
        return fold("gt", row[0], ZERO) if sort == BOOL else row[0] if sort in SCALARS else row

    # ---- Symbols

    def _symbol(self, symbol: Term) -> Any:
        name, n, arity = symbol.name, self.model.dimension, len(signature(symbol.sort)[0])

        def in_dimension(d: Term, result: Callable[[], Any]) -> Any:
            require(d is number(n), "a dimension is not the model's")
            return result()

        if name == "zero":
            return self._zero(symbol.sort)
        if name == "eye":
            return lambda d: in_dimension(d, lambda: identity(n))
        if name == "vector":
            return lambda f: lambda d: in_dimension(d, lambda: [f(number(i + 1)) for i in range(n)])
        if name == "gradient":
            return lambda f: lambda d: in_dimension(d, lambda: lambda x: calculus.gradient(f, self._point(n), x))
        if name == "convex_on_reals":
            return lambda f: self._throughout("convex", 1, lambda x: f(x[0]))
        if name == "independent_family":
            return _curried(self._independent_family, 2)
        if name in calculus.PROPERTIES:
            return _curried(lambda *xs: in_dimension(xs[-1], lambda: self._throughout(name, n, *xs[:-1])), arity)
        if name in IN_DIMENSION:
            return _curried(lambda a, d: in_dimension(d, lambda: IN_DIMENSION[name](a)), 2)
        require(name in SYMBOLS, f"a model gives `{name}` no meaning")
        return _curried(SYMBOLS[name], arity)

    def _zero(self, sort: Sort) -> Any:
        n = self.model.dimension
        return [[ZERO] * n] * n if sort == MAT else [ZERO] * n if sort == VEC else ZERO

    def _point(self, n: int) -> list[Term]:
        return [self.fresh() for _ in range(n)]

    def _throughout(self, name: str, n: int, f: Callable[[Any], Term], *constants: Term) -> Term:
        z = self._point(n)
        return _quantified("forall", z, calculus.PROPERTIES[name](f(z), z, *constants))

    def _independent_family(self, p: list[Term], x: Callable[[Term], Any]) -> Term:
        """If only the items inside the window are random, it is enough that each is independent of the earlier ones."""
        low, high = self.model.window
        for i in (self._beyond(-math.inf, low), self._beyond(high, math.inf)):
            constant = every(equal(x(i)(w), x(i)(0)) for w in range(len(p)))
            self.provisos[_quantified("forall", [i], constant)] = None
        items = [x(number(i)) for i in range(low + 1, high)]

        def after(k: int) -> Term:
            return SYMBOLS["independent_pair"](p, items[k], lambda w: [item(w) for item in items[:k]])  # type: ignore[no-any-return]

        return every(map(after, range(1, len(items))))

    def _beyond(self, low: float, high: float) -> Term:
        """A new integer variable, to be used only where it is known to lie in this span."""
        var = self.fresh(INTEGER)
        self._spans[var] = low, high
        return var

    # ---- Binders

    def _binder(self, term: Term, scope: Scope) -> Any:
        op, sort, bound = term.op, term.data[1], bound_arguments(term.op)

        def at(x: Any, position: int = 0) -> Any:
            return self.value(term.args[position], (x, *scope))

        if op == "fun":
            return at
        if op in ("forall", "exists"):
            return self._quantifier(term, at)
        others = [self.value(arg, scope) for arg in term.args[bound:]]
        if op in ("sum", "product") and all(end.op == "num" for end in others):
            low, high = map(_numeral, others)
            require(high - low < MAX_TERMS, "a sum is too long to write out")
            terms = [at(number(i)) for i in range(low, high + 1)]
            if op == "sum":
                return reduce(plus, terms, self._zero(term.sort))
            return reduce(lambda a, b: fold("mul", a, b), terms, ONE)
        if op.removesuffix("_exists") in _EXTREMA and (members := self._members(sort, at)) is not None:
            if op not in _EXTREMA:
                return truth(bool(members))
            return reduce(lambda a, b: fold(_EXTREMA[op], a, b), map(at, members)) if members else ZERO
        require(sort in SCALARS, "a model cannot run through this sort")
        x = self.fresh(sort)
        if op == "derivative_exists" and calculus.is_smooth(at(x), [x]):
            return TRUE
        if op == "derivative" and calculus.is_smooth(at(x), [x]):
            return calculus.gradient(lambda z: at(z[0]), [x], others)[0]

        def rebound(body: Any) -> Any:  # a sum of vectors or matrices goes coordinate by coordinate
            if isinstance(body, list):
                return list(map(rebound, body))
            return bind(op, x, body, *(at(x, position) for position in range(1, bound)), *others)

        return rebound(at(x))

    def _single_integers(self) -> tuple[list[Term], list[Term]]:
        """The integers that are taken one by one, and a variable for each of the two tails."""
        low, high = self.model.window[0] - MARGIN, self.model.window[1] + MARGIN
        tails = [self._beyond(-math.inf, low - 1), self._beyond(high + 1, math.inf)]
        return [number(i) for i in range(low, high + 1)], tails

    def _members(self, sort: Sort, at: Callable[[Any, int], Any]) -> list[Any] | None:
        """The range of an extremum, if it is plainly finite."""
        candidates: Sequence[Any] = range(self.model.outcomes)
        if sort == INTEGER:
            candidates, tails = self._single_integers()
            if any(at(tail, 1) is not FALSE for tail in tails):
                return None
        elif not is_finite(sort):
            return None
        tests = [at(x, 1) for x in candidates]
        if not set(tests) <= {TRUE, FALSE}:
            return None
        return [x for x, test in zip(candidates, tests, strict=True) if test is TRUE]

    def _quantifier(self, term: Term, at: Callable[[Any], Term]) -> Term:
        op, sort = term.op, term.data[1]
        joined = every if op == "forall" else some
        if is_finite(sort):
            return joined(map(at, range(self.model.outcomes)))
        if sort == INTEGER:
            singles, (below, above) = self._single_integers()
            parts = list(map(at, singles))
            for tail, guard in ((below, make("lt", below, singles[0])), (above, make("gt", above, singles[-1]))):
                body = at(tail)
                guarded = make("implies" if op == "forall" else "and", guard, body)
                parts.append(bind(op, tail, guarded) if tail in body.free else body)
            return joined(parts)
        if sort == REAL:
            return _quantified(op, [x := self.fresh()], at(x))
        if sort == VEC and self._stays_in_dimension(term):
            return _quantified(op, z := self._point(self.model.dimension), at(z))
        raise Rejected("a model cannot run through this sort")

    def _stays_in_dimension(self, term: Term) -> bool:
        """Whether only the first entries of a quantified vector z matter.

        So it is if `dim(z) <= d` is a hypothesis of the formula, with d the model's dimension, and also if z occurs
        only as an argument of functions that have tables.
        """
        body, index = term.args[0], 0
        while term.op == "forall" and body.op in ("forall", "implies"):
            if body.op == "forall":
                body, index = body.args[0], index + 1
                continue
            size = [h.args[1] for h in conjuncts(body.args[0]) if h.op == "le" and _is_dim_of(h.args[0], index)]
            if any(not d.loose and self.value(d) is number(self.model.dimension) for d in size):
                return True
            body = body.args[1]
        return self._only_an_argument(term.args[0], 0)

    def _only_an_argument(self, term: Term, index: int) -> bool:
        if all(i != index for i, _ in term.loose):
            return True
        if term.op == "apply" and term.args[1].op == "bound" and spine(term)[0] in self.model.tables:
            return self._only_an_argument(term.args[0], index)
        places = [index + (position < bound_arguments(term.op)) for position in range(len(term.args))]
        return term.op != "bound" and all(map(self._only_an_argument, term.args, places))


def _is_dim_of(term: Term, index: int) -> bool:
    function, args = spine(term)
    return function.op == "symbol" and function.name == "dim" and args[0].op == "bound" and args[0].data[0] == index
