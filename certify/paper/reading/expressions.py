"""A formula whose notation is resolved: each symbol has its indices and arguments, and each product its factors.

Expressions hold no places, so what is written alike is equal. They have no sorts yet. The kinds, with their values:

- `number`; `constant` (e, pi, infinity); `symbol` (a Symbol; the parts are its indices, then its arguments);
  `gradient` (as a symbol)
- `+`, `-`, `neg`, `/`, `^`, `row` (factors side by side), `dot`, `top` (the mark that was used), `entry`
- `function` (the kernel's name), `inner`, `bars`, `norm` (its subscript), `trace`
- `mean`, `probability`, `variance` (the parts are the body and a `measure`, whose value says whether it is an
  expectation or an integral, and whose parts are what it is over or given), `indicator`
- `over` (the operator; the parts are the body, the variable and its conditions), `integral`, `limit`,
  `derivative`
- `relation` (the sign), `and`, `or`, `not`, `member`, `space` (a set such as R^d: its sort), `true`
- `unknown` (notation that is some function of its parts), `opaque` (notation in which only the letters are seen)
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from flint import fmpq


class Symbol(NamedTuple):
    """`x_k` and `x_{k+1}` are one symbol, and `x`, `x^k` and `x(t)` are three others."""

    name: str
    lower: int = 0
    upper: int = 0
    arity: int = 0

    @property
    def indices(self) -> int:
        return self.lower + self.upper

    @property
    def is_bare(self) -> bool:
        return not (self.indices or self.arity)

    @property
    def letter(self) -> str:
        return self.name.partition("#")[0].split("_")[0]

    @property
    def is_hidden(self) -> bool:
        """Whether this is a macro whose definition was not found, and which may hold any letter."""
        return self.name.startswith("\\")


class Expr:
    """Equal expressions are one object, so comparing and hashing them takes no time."""

    __slots__ = ("__weakref__", "kind", "parts", "value")
    kind: str
    value: Any
    parts: tuple[Expr, ...]

    def __new__(cls, kind: str, value: Any = None, parts: tuple[Expr, ...] = ()) -> Expr:
        expr = _shared.get((kind, value, parts))
        if expr is None:
            expr = _shared[kind, value, parts] = super().__new__(cls)
            expr.kind, expr.value, expr.parts = kind, value, parts
        return expr

    def with_parts(self, parts: tuple[Expr, ...]) -> Expr:
        return Expr(self.kind, self.value, parts)

    def __repr__(self) -> str:
        return f"{self.kind}({self.value!r}, {self.parts!r})"


_shared: WeakValueDictionary[tuple[str, Any, tuple[Expr, ...]], Expr] = WeakValueDictionary()


class Unreadable(Exception):
    def __init__(self, reason: str, declaration: str = "") -> None:
        super().__init__(reason)
        self.reason, self.declaration = reason, declaration


TRUE = Expr("true")
AVERAGES = ("mean", "probability", "variance")
BINDERS = ("over", "integral", "limit")  # the second part is the variable
EXPECTATION = Expr("measure", "expectation")


def numeral(value: int | fmpq) -> Expr:
    return Expr("number", (int(fmpq(value).p), int(fmpq(value).q)))


def letter(name: str) -> Expr:
    return Expr("symbol", Symbol(name))


def relation(sign: str, left: Expr, right: Expr) -> Expr:
    return Expr("relation", sign, (left, right))


def all_of(parts: list[Expr]) -> Expr:
    parts = [part for part in parts if part != TRUE]
    return TRUE if not parts else parts[0] if len(parts) == 1 else Expr("and", None, tuple(parts))


def is_letter(expr: Expr) -> bool:
    return expr.kind == "symbol" and not expr.parts


def walk(expr: Expr) -> Iterator[Expr]:
    pending = [expr]
    while pending:
        expr = pending.pop()
        yield expr
        pending.extend(reversed(expr.parts))


@lru_cache(maxsize=1 << 14)
def occurrences(expr: Expr) -> tuple[Expr, ...]:
    """The symbols with their indices and arguments, each once."""
    return tuple(dict.fromkeys(part for part in walk(expr) if part.kind in ("symbol", "gradient")))


@lru_cache(maxsize=1 << 14)
def free_letters(expr: Expr) -> frozenset[Expr]:
    if is_letter(expr):
        return frozenset([expr])
    found = frozenset[Expr]().union(*map(free_letters, expr.parts))
    return found - {expr.parts[1]} if expr.kind in BINDERS else found


@lru_cache(maxsize=1 << 14)
def symbols(expr: Expr) -> frozenset[Symbol]:
    """Those that occur, but for bound letters."""
    free = free_letters(expr)
    return frozenset(part.value for part in occurrences(expr) if part.parts or part in free)


def outside_averages(expr: Expr) -> Iterator[Expr]:
    yield expr
    if expr.kind not in AVERAGES:
        for part in expr.parts:
            yield from outside_averages(part)


def offset(expr: Expr) -> tuple[Expr | None, int]:
    """An index as a term and a whole number that is added to it."""
    if expr.kind == "number" and expr.value[1] == 1:
        return None, expr.value[0]
    if expr.kind in ("+", "-"):
        (left, a), (right, b) = offset(expr.parts[0]), offset(expr.parts[1])
        if right is None:
            return left, a + b if expr.kind == "+" else a - b
        if left is None and expr.kind == "+":
            return right, a + b
    return expr, 0


def shifted(expr: Expr, by: int = 0) -> Expr:
    base, shift = offset(expr)
    shift += by
    if base is None:
        return numeral(shift)
    return Expr("+" if shift > 0 else "-", None, (base, numeral(abs(shift)))) if shift else base


def substituted(expr: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """With values for free letters. A bound letter that would capture one is renamed."""
    if free_letters(expr).isdisjoint(values):
        return expr
    if is_letter(expr):
        return values[expr]
    if expr.kind in BINDERS:
        bound = expr.parts[1]
        values = {old: new for old, new in values.items() if old != bound}
        if any(bound in free_letters(new) for new in values.values()):
            values[bound] = letter(bound.value.name + "#")
    parts = [substituted(part, values) for part in expr.parts]
    if expr.kind in ("symbol", "gradient"):
        parts[: expr.value.indices] = map(shifted, parts[: expr.value.indices])
    result = expr.with_parts(tuple(parts))
    return (
        shifted(result) if expr.kind in ("+", "-") and parts[1].kind == "number" and parts[1].value[1] == 1 else result
    )


def beyond_arguments(expr: Expr) -> Iterator[Expr]:
    """The symbols that are no index or argument of another."""
    if expr.kind == "symbol":
        yield expr
    elif expr.kind not in ("space", "member", "opaque"):
        for part in expr.parts:
            yield from beyond_arguments(part)
