"""Which symbols are numbers, vectors and matrices, from how they are used. The first evidence stands."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from .expressions import Expr, Symbol, is_letter, numeral, occurrences, offset, walk
from .usage import INDEX_LETTERS

SCALAR, VECTOR, MATRIX, ROW = "scalar", "vector", "matrix", "row"
_SCALAR_KINDS = {"number", "constant", "function", "inner", "bars", "norm", "trace", "probability", "variance"}
_SCALAR_KINDS |= {"indicator", "limit", "derivative"}
_PRODUCTS = {(ROW, VECTOR): SCALAR, (ROW, MATRIX): ROW, (MATRIX, VECTOR): VECTOR, (MATRIX, MATRIX): MATRIX}
_PRODUCTS |= {(VECTOR, ROW): MATRIX}
_TRANSPOSES = {VECTOR: ROW, ROW: VECTOR, MATRIX: MATRIX, SCALAR: SCALAR}
_USUAL_CONSTANTS = frozenset("LCKTNnR")
_COUNTERS = INDEX_LETTERS | frozenset("IJMBdpqab")


def is_capital(expr: Expr) -> bool:
    while expr.kind in ("top", "^"):
        expr = expr.parts[0]
    return expr.kind == "symbol" and (expr.value.name[0].isupper() or expr.value.name.startswith("hessian"))


def _is_usual_constant(expr: Expr) -> bool:
    return is_letter(expr) and expr.value.letter in _USUAL_CONSTANTS


def factors(expr: Expr) -> list[Expr]:
    return [factor for part in expr.parts for factor in factors(part)] if expr.kind in ("row", "dot") else [expr]


class Sorts:
    def __init__(self, stated: Callable[[Symbol], str | None]) -> None:
        self.stated = stated  # what the rest of the paper says
        self.known: dict[Symbol, str] = {}
        self.integers: set[Symbol] = set()
        self.continuous: set[Symbol] = set()
        self.never_scalar: set[Symbol] = set()
        self._guessing = False

    def clashes(self, formula: Expr) -> bool:
        """Whether a formula adds or compares things of different sorts, or takes the norm of a number."""
        for part in walk(formula):
            sorts = {self.of(side) or SCALAR for side in part.parts if side != numeral(0)}
            is_order = part.kind == "relation" and part.value in ("<", "<=", ">", ">=")
            if (part.kind in ("+", "-", "relation") and len(sorts) > 1) or (is_order and sorts - {SCALAR}):
                return True
            if part.kind in ("norm", "inner") and self.of(part.parts[0]) == SCALAR:
                return True
        return False

    def copy(self) -> Sorts:
        other = Sorts(self.stated)
        other.known, other.integers, other.continuous = dict(self.known), set(self.integers), set(self.continuous)
        other.never_scalar = set(self.never_scalar)
        return other

    def learn(self, formulas: Sequence[Expr], guess: bool) -> None:
        """With `guess`, go on from what is certain to what the paper says elsewhere, and to what is usual."""
        parts = list(dict.fromkeys(part for formula in formulas for part in walk(formula)))
        for part in parts:
            self._declared(part)
        self._spread([part for part in parts if part.kind not in ("+", "-", "relation")])
        self._spread(parts)
        if guess:
            open_symbols = [p.value for p in parts if p.kind == "symbol" and p.value not in self.known]
            for symbol in open_symbols:
                stated = self.stated(symbol)
                if sort := (None if stated == SCALAR and symbol in self.never_scalar else stated) or self._of_relatives(
                    symbol
                ):
                    self.known[symbol] = sort
            self._spread(parts)
            self._guessing = True
            self._spread([part for part in parts if part.kind in ("row", "dot")])
            self._spread(parts)
            self._guessing = False

    def _spread(self, parts: Iterable[Expr]) -> None:
        for _ in range(4):
            count = len(self.known)
            for part in parts:
                self._constrain(part)
            if len(self.known) == count:
                return

    def _of_relatives(self, symbol: Symbol) -> str | None:
        """`x^*`, `\\bar x` and `x_k` are vectors if `x` or `x_t` is."""
        if symbol.arity:
            return None
        if "bf" in symbol.name.split("_") and symbol.lower < 2:
            return MATRIX if symbol.name[0].isupper() else VECTOR
        relatives = (sort for other, sort in self.known.items() if other.letter == symbol.letter and not other.arity)
        return VECTOR if VECTOR in relatives else None

    def _declared(self, expr: Expr) -> None:
        kind, parts = expr.kind, expr.parts
        if kind == "space":
            self.want(parts[0], expr.value if expr.value in (VECTOR, MATRIX) else SCALAR)
            self._count(parts[0] if expr.value == "integer" else numeral(0), certain=True)
        elif kind in ("symbol", "gradient"):
            is_bold = "bf" in expr.value.name.split("_") and expr.value.lower < 2 and not expr.value.arity
            if is_bold and is_capital(expr):
                self.never_scalar.add(expr.value)
            if expr.value.letter in ("diag", "Diag", "hessian") and not expr.value.lower:
                self.known.setdefault(expr.value, MATRIX)
            for index in parts[: expr.value.indices]:
                self._count(index)
        elif kind == "entry":
            self._count(parts[1])
        elif kind == "limit" or (kind == "over" and expr.value in ("sum", "product", "some", "all")):
            for condition in parts[2:]:
                for end in condition.parts if condition.kind == "relation" and condition.value != "=" else ():
                    self._count(end, certain=True)
            self._count(parts[1])
        elif kind == "integral":
            self.continuous.add(parts[1].value)

    def _count(self, index: Expr, certain: bool = False) -> None:
        base = offset(index)[0]
        if base is not None and base.kind in ("+", "-"):
            for part in base.parts:
                self._count(part, certain)
        elif base is not None and base.kind == "symbol" and (certain or base.value.letter in _COUNTERS):
            self.integers.add(base.value)

    def is_integer(self, symbol: Symbol) -> bool:
        return symbol in self.integers and symbol not in self.continuous and self.known.get(symbol, SCALAR) == SCALAR

    def of(self, expr: Expr) -> str | None:
        kind, parts = expr.kind, expr.parts
        if kind == "symbol":
            return self.known.get(expr.value) or (SCALAR if expr.value in self.integers else None)
        if kind in _SCALAR_KINDS or (kind == "over" and expr.value != "sum"):
            return SCALAR
        if kind == "gradient":
            point = self.of(parts[expr.value.indices])
            return VECTOR if point is None else point
        if kind in ("+", "-"):
            return self.of(parts[1]) or self.of(parts[0])
        if kind in ("neg", "/", "mean", "over", "integral"):
            return self.of(parts[0])
        if kind == "^":
            return SCALAR if self.of(parts[0]) == VECTOR else self.of(parts[0])
        if kind == "top":
            return _TRANSPOSES.get(self.of(parts[0]) or "")
        if kind == "entry":
            return VECTOR if self.of(parts[0]) == MATRIX else SCALAR
        if kind in ("row", "dot"):
            sorts = [self.of(factor) for factor in factors(expr)]
            may_be_row = any(f.kind == "top" and sort is None for f, sort in zip(factors(expr), sorts, strict=True))
            return None if may_be_row else self._of_product(sorts)
        return self.known.get(Symbol(repr(expr.value), arity=len(parts))) if kind in ("unknown", "opaque") else None

    @staticmethod
    def _of_product(sorts: list[str | None]) -> str | None:
        if None in sorts:
            return VECTOR if sorts[-1] == VECTOR and sorts.count(VECTOR) == 1 and ROW not in sorts else None
        result: str | None = SCALAR
        for sort in sorts:
            if result == sort == VECTOR:
                result = SCALAR
            elif result is not None and sort is not None and sort != SCALAR:
                result = sort if result == SCALAR else _PRODUCTS.get((result, sort))
        return result

    def want(self, expr: Expr, sort: str | None) -> None:
        kind, parts = expr.kind, expr.parts
        if sort is None:
            return
        if kind == "symbol" and sort != ROW and not (sort == SCALAR and expr.value in self.never_scalar):
            self.known.setdefault(expr.value, sort)
        elif kind in ("unknown", "opaque") and sort != ROW:
            self.known.setdefault(Symbol(repr(expr.value), arity=len(parts)), sort)
        elif kind in ("+", "-"):
            self.want(parts[0], sort)
            self.want(parts[1], sort)
        elif (
            kind in ("neg", "/", "mean", "integral")
            or (kind == "over" and expr.value == "sum")
            or (kind == "^" and sort != VECTOR)
        ):
            self.want(parts[0], sort)
        elif kind == "top" and (sort != SCALAR or expr.value == "T"):
            self.want(parts[0], _TRANSPOSES[sort])
        elif kind in ("row", "dot"):
            self._want_product(expr, sort)

    def _want_product(self, expr: Expr, sort: str) -> None:
        parts = factors(expr)
        sorts = [self.of(part) for part in parts]
        open_parts = [part for part, found in zip(parts, sorts, strict=True) if found is None]
        has_top = any(part.kind == "top" and found != SCALAR for part, found in zip(parts, sorts, strict=True))
        if sort == MATRIX:
            for part in open_parts:
                self.want(part, MATRIX if is_capital(part) and not _is_usual_constant(part) else None)
        if not open_parts or has_top:
            return
        if sort == SCALAR and VECTOR in sorts and expr.kind == "dot":
            self.want(open_parts[-1], VECTOR if sorts.count(VECTOR) == 1 and len(open_parts) == 1 else None)
        elif sort == SCALAR and VECTOR not in sorts and MATRIX not in sorts and (expr.kind == "row" or self._guessing):
            for part in open_parts:
                self.want(part, SCALAR)
        elif sort != SCALAR and sort not in sorts and (len(open_parts) == 1 or self._guessing):
            self.want(open_parts[-1], sort)

    def _constrain(self, expr: Expr) -> None:
        kind, parts = expr.kind, expr.parts
        if kind in ("+", "-") or (kind == "relation" and expr.value in ("=", "!=")):
            for part, other in (parts, parts[::-1]):
                if other != numeral(0):
                    self.want(part, self.of(other))
        elif (kind == "relation" and expr.value in ("preceq", "succeq", "prec", "succ")) or kind == "trace":
            for part in parts:
                self.want(part, MATRIX)
        elif kind in ("relation", "function") or (kind == "over" and expr.value != "sum"):
            for part in parts[:1] if kind == "over" else parts:
                self.want(part, SCALAR)
        elif kind in ("/", "^"):
            self.want(parts[1], SCALAR)
            if kind == "^" and parts[0].kind == "symbol" and not is_capital(parts[0]):
                self.want(parts[0], SCALAR)
        elif kind == "inner" or (kind == "norm" and expr.value in ("F", "Fr", "fro", "Fro", "op")):
            sort = MATRIX if kind == "norm" or MATRIX in map(self.of, parts) else VECTOR
            for part in parts:
                self.want(part, sort)
        elif kind == "norm" and (self._guessing or not any(map(is_capital, occurrences(parts[0])))):
            self.want(parts[0], VECTOR)
        elif kind == "gradient":
            self.known.setdefault(expr.value, SCALAR)
            self.want(parts[expr.value.indices], VECTOR)
        elif kind in ("row", "dot"):
            self._constrain_product(factors(expr))

    def _constrain_product(self, parts: list[Expr]) -> None:
        for at, part in enumerate(parts[:-1]):
            following = parts[at + 1]
            if part.kind == "top" and self._is_transpose(part, following):
                is_matrix = is_capital(part) and not (part.parts[0].parts and len(parts) == at + 2)
                self.want(part.parts[0], (MATRIX if self._guessing else None) if is_matrix else VECTOR)
                rest = [later for later in parts[at + 1 :] if self.of(later) != SCALAR]
                end = next((i for i, later in enumerate(rest) if not is_capital(later)), len(rest) - 1)
                if self.of(part) == ROW or not is_capital(rest[end] if rest else part):
                    for position, later in enumerate(rest[: end + 1]):
                        is_last = position == end
                        self.want(later, VECTOR if is_last else MATRIX)
            elif (
                self._guessing
                and self.of(following) in (VECTOR, MATRIX)
                and self.of(part) is None
                and part.kind != "over"
            ):
                has_capital = any(map(is_capital, occurrences(part))) and part.kind != "/"
                self.want(part, MATRIX if has_capital and not _is_usual_constant(part) else SCALAR)
        last = parts[-1]
        if self._guessing and len(parts) > 1 and self.of(parts[-2]) == MATRIX and is_capital(last):
            self.want(last, MATRIX)
        if last.kind == "top" and last.value == "top" and len(parts) > 1 and not is_capital(last):
            self.want(last.parts[0], VECTOR)
            self.want(parts[-2], VECTOR)

    def _is_transpose(self, mark: Expr, following: Expr) -> bool:
        if mark.value == "top":
            return True
        if self.of(mark.parts[0]) is not None:
            return self.of(mark.parts[0]) != SCALAR
        return mark.value == "T" and self._guessing and self.of(following) != SCALAR
