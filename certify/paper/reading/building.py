"""Terms for formulas, sums, suprema and integrals."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from certify.kernel.errors import Rejected
from certify.kernel.logic.functions import reduced
from certify.kernel.operators import TWINS
from certify.kernel.sorts import MAT, VEC
from certify.kernel.terms import (
    BOOL,
    INFINITY,
    INTEGER,
    MINUS_INFINITY,
    REAL,
    SCALARS,
    TRUE,
    Term,
    bind,
    conjunction,
    make,
    number,
)
from certify.language.meanings import OUTCOME, binder, joined
from certify.language.reading.core import ROW

from .arithmetic import ALGEBRA, Mismatch, alike, call, scalar
from .averages import Averages
from .expressions import (
    Expr,
    Symbol,
    Unreadable,
    free_letters,
    is_letter,
    occurrences,
    shifted,
    substituted,
    walk,
)
from .variables import for_all

_COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "=": "eq", "!=": "ne"}
_FORMULAS = ("relation", "and", "or", "not", "member", "space", "true")
# The method that builds each kind of term.
_BUILDERS = {
    "+": "sum",
    "-": "sum",
    "neg": "negative",
    "/": "quotient",
    "^": "power",
    "top": "transposed",
    "row": "product",
    "dot": "product",
}
_BUILDERS |= dict.fromkeys(("mean", "probability", "variance"), "average")
_BUILDERS |= {kind: kind for kind in ("number", "constant", "symbol", "gradient", "function", "inner", "trace")}
_BUILDERS |= {kind: kind for kind in ("entry", "bars", "norm", "indicator", "over", "integral", "limit", "derivative")}
_INFINITE = Expr("constant", "infinity")


def _named(op: str, variable: Term, *arguments: Term) -> Term:
    return make(op, *bind(op, variable, *arguments).args, data=(variable.name.partition("#")[0], variable.sort))


def _is_only_index(letter: Expr, expr: Expr) -> bool:
    """Whether a letter is only a subscript or an argument, so that any numbering of its values would do."""
    if expr.kind in ("symbol", "gradient", "relation", "member", "opaque", "entry"):
        return expr != letter and all(part == letter or _is_only_index(letter, part) for part in expr.parts)
    return all(_is_only_index(letter, part) for part in expr.parts)


class Builder(Averages):
    is_ambient: Callable[[Expr], bool]  # whether a set holds every value that is ever considered
    events: Mapping[Symbol, Expr]  # the equation that defines each event with a name
    universe = "range"  # the set that a sum runs over if it names none

    def operand(self, expr: Expr) -> Term:
        if self._holds_no_number(expr) and expr.kind != "symbol":
            return self.unknown(expr, REAL)
        if expr.kind == "bars" and self._holds_no_number(expr.parts[0]):
            return make("abs", self.unknown(expr, REAL, "size"))
        if expr.kind == "order":
            raise Unreadable("`O(...)` hides a constant")
        if expr.kind in _FORMULAS or (expr.kind == "over" and expr.value in ("some", "all")):
            return self.formula(expr)
        build: Callable[[Expr], Term] = getattr(self, _BUILDERS.get(expr.kind, "unknown"))
        try:
            return build(expr)
        except (Mismatch, Rejected):
            return self.unknown(expr)

    def _holds_no_number(self, expr: Expr) -> bool:
        if expr.kind in ("+", "-", "neg", "row", "dot", "/", "^", "inner", "top"):
            return any(map(self._holds_no_number, expr.parts)) if self.no_numbers else False
        return expr.kind == "symbol" and expr.value in self.no_numbers

    def formula(self, expr: Expr) -> Term:
        kind, parts = expr.kind, expr.parts
        if kind in ("true", "space"):
            return TRUE
        if kind in ("and", "or") or (kind == "unknown" and expr.value in ("union", "intersection")):
            values = [value for value in map(self.formula, parts) if value is not TRUE or kind == "or"]
            return joined("or", values) if "or" in kind or expr.value == "union" else conjunction(*values)
        if kind == "not" or (kind == "unknown" and expr.value == "complement"):
            return make("not", self.formula(parts[0]))
        if kind == "member":
            if self.is_ambient(parts[1]):
                return TRUE
            element, whole = self.term(parts[0]), parts[1]
            indices = [self.term(part) for part in whole.parts]
            outcomes = self.outcomes(whole if whole.kind == "symbol" else None)
            name = f"in_{whole.value.name}" if whole.kind == "symbol" else "in_set"
            latex = rf"\in {self.spellings.get(whole.value, whole.value)}"
            return self.variables.notation(("member", whole.value), name, [*indices, element, *outcomes], BOOL, latex)
        if kind == "symbol" and (meaning := self._event(expr)) is not None:
            return self.formula(meaning)
        if kind == "symbol":
            return self.symbol(expr, BOOL)
        if kind == "over" and expr.value in ("some", "all"):
            event = parts[0] if expr.value == "some" else Expr("not", None, parts[:1])
            count = self.summed(Expr("over", "sum", (Expr("indicator", None, (event,)), *parts[1:])))
            return make("ge", count, number(1)) if expr.value == "some" else make("le", count, number(0))
        return self.relation(expr) if kind == "relation" else self.unknown(expr, BOOL)

    def _event(self, expr: Expr) -> Expr | None:
        """What the paper defines this event to be."""
        if expr.value not in self.events:
            return None
        name, meaning = self.events[expr.value].parts
        if not all(map(is_letter, name.parts)) or any(part.value in self.events for part in occurrences(meaning)):
            return None
        return substituted(meaning, dict(zip(name.parts, expr.parts, strict=True)))

    def relation(self, expr: Expr) -> Term:
        try:
            left, right = alike(*map(self.term, expr.parts))
        except Mismatch:
            raise Unreadable("its sides are of different sorts", self._sort_to_declare(expr)) from None
        if expr.value in ("preceq", "succeq") and left.sort == MAT:
            return call("loewner", *((left, right) if expr.value == "preceq" else (right, left)))
        if expr.value not in _COMPARISONS or (left.sort not in SCALARS and expr.value not in ("=", "!=")):
            raise Unreadable("it compares vectors or matrices", self._sort_to_declare(expr))
        return make(_COMPARISONS[expr.value], left, right)

    def _sort_to_declare(self, expr: Expr) -> str:
        scalars = [side for side in expr.parts if self.sorts.of(side) is None] or expr.parts
        found = next((part for side in scalars for part in walk(side) if part.kind == "symbol"), None)
        if found is None:
            return ""
        return f"{'scalar' if self.sort_of(found) in (VEC, MAT) else 'vector'} {self.spellings.get(found.value, '')}"

    def indicator(self, expr: Expr) -> Term:
        return call("indicator", self.formula(expr.parts[0]))

    def binder(self, op: str, variable: Term, *arguments: Term) -> Term:
        """A binder that may diverge. The paper presumes that it does not."""
        term = _named(op, variable, *arguments)
        if op in TWINS:
            self.variables.supply(make(TWINS[op], *term.args, data=term.data))
        return term

    def over(self, expr: Expr) -> Term:
        if expr.value in ("sum", "product"):
            return self.summed(expr)
        body, letter, *conditions = expr.parts
        sort = self.sort_of(letter)
        with self.variables.binding(letter, letter.value.name, sort) as variable:
            value = scalar(self.term(body))
            within = conjunction(*(part for part in map(self.formula, conditions) if part is not TRUE))
        is_upper = expr.value in ("sup", "max")
        if sort == INTEGER and expr.value in ("max", "min"):
            return self.binder("greatest" if is_upper else "least", variable, value, within)
        return self.binder("sup" if is_upper else "inf", variable, value, within)

    def summed(self, expr: Expr) -> Term:
        """A sum over a set is a sum over an unknown numbering of its elements, in which an indicator selects."""
        body, letter, *conditions = expr.parts
        low, high, rest = _limits(letter, conditions)
        is_endless = high == _INFINITE or (high is None and low is not None and low.kind == "number")
        first = number(1) if low is None else scalar(self.term(low))
        ambient = next((c.parts[1] for c in rest if c.kind == "member" and self.is_ambient(c.parts[1])), None)
        if high is None and not is_endless:
            name = ambient.value.name if ambient else self.universe
            ends = [self.variables.notation(("size", name), f"size_{name}", [], INTEGER, rf"|\mathrm{{{name}}}|")]
            self.presume_within(letter, rest, first, ends[0])
        else:
            ends = [] if is_endless or high is None else [scalar(self.term(high))]
        sort = self.sort_of(letter)
        with self.variables.binding(letter, letter.value.name, INTEGER) as index:
            self.variables.ranges[index] = conjunction(
                make("le", first, index), *(make("le", index, end) for end in ends)
            )
            if low is None and (sort in (VEC, MAT) or not _is_only_index(letter, body)):
                self.variables.bound[letter] = self.variables.notation("element", "element", [index], sort, "element")
            value = self.operand(body)
            is_row = value.sort == ROW
            value = ALGEBRA.transposed(value) if is_row else value
            selects = [part for part in map(self.formula, rest) if part is not TRUE]
            if selects:
                selector = call("indicator", conjunction(*selects))
                value = ALGEBRA.times(selector, value) if expr.value == "sum" else make("pow", scalar(value), selector)
        if is_endless or expr.value == "product":
            scalar(value)
        op = {"sum": "series", "product": "infinite_product"}[expr.value] if is_endless else expr.value
        total = self.binder(op, index, value, first, *ends)
        return ALGEBRA.transposed(total) if is_row else total

    def presume_within(self, letter: Expr, conditions: Sequence[Expr], first: Term, last: Term) -> None:
        """What a sum over `j \\ne i` leaves out is one of the elements."""
        for condition in conditions:
            if condition.kind == "relation" and condition.value == "!=" and condition.parts[0] == letter:
                other = self.term(condition.parts[1]) if letter not in free_letters(condition.parts[1]) else TRUE
                if other.sort == INTEGER and other.free.isdisjoint(self.variables.open):
                    self.variables.supply(conjunction(make("le", first, other), make("le", other, last)))

    def limit(self, expr: Expr) -> Term:
        body, letter = expr.parts
        with self.variables.binding(
            letter, letter.value.name, INTEGER if self.sort_of(letter) == INTEGER else REAL
        ) as x:
            value = scalar(self.term(body))
        return self.binder("limit_below", x, value, INFINITY)

    def derivative(self, expr: Expr) -> Term:
        body, letter = expr.parts
        if not is_letter(letter) or self.sort_of(letter) != REAL:
            raise Mismatch
        place = self.term(letter)
        with self.variables.binding(letter, letter.value.name, REAL) as x:
            value = scalar(self.term(body))
        return self.binder("derivative", x, value, place)

    def end(self, expr: Expr) -> Term:
        if _INFINITE in (expr, *expr.parts) and expr.kind in ("constant", "neg"):
            return INFINITY if expr == _INFINITE else MINUS_INFINITY
        return scalar(self.term(expr))

    def integral(self, expr: Expr) -> Term:
        body, letter, *ends = expr.parts
        if expr.value == "line":
            low, high = map(self.end, ends)
            with self.variables.binding(letter, letter.value.name, REAL) as x:
                value = scalar(self.term(body))
            return self.binder("integral", x, value, low, high)
        measure = Expr("measure", "integral", tuple(ends))
        law, sort = self.law(measure), self.sort_of(letter)
        with self.variables.binding(letter, "w", OUTCOME) as point:
            self.variables.bound[letter] = self.variables.notation("point", "point", [point], sort, "a point")
            function = reduced(binder("fun", point, self.weighted(measure, point, self.term(body))))
        return self.mean(law, function)

    def for_all(self, letters: Sequence[Expr], build: Callable[[], Term]) -> Term:
        """The formula for all values of the letters. A vector ranges over the space, if that has a dimension."""
        if not letters:
            return build()
        sort = self.sort_of(letters[0])
        with self.variables.binding(letters[0], letters[0].value.name, sort) as variable:
            body = self.for_all(letters[1:], build)
            if sort == VEC and self.differentiated:
                body = make("implies", make("le", call("dim", variable), self.dimension), body)
        return for_all(variable, body) if variable in body.free else body


def _limits(letter: Expr, conditions: Sequence[Expr]) -> tuple[Expr | None, Expr | None, list[Expr]]:
    """The least and the greatest value of a sum's index, if they are given, and the other conditions."""
    low: Expr | None = None
    high: Expr | None = None
    rest = []
    for condition in conditions:
        if (
            condition.kind != "relation"
            or condition.value not in ("<", "<=", ">", ">=")
            or letter not in condition.parts
        ):
            rest.append(condition)
            continue
        small, large = condition.parts if condition.value[0] == "<" else condition.parts[::-1]
        step = int(len(condition.value) == 1)
        if large == letter and low is None and letter not in free_letters(small):
            low = shifted(small, step)
        elif small == letter and high is None and letter not in free_letters(large):
            high = large if large == _INFINITE else shifted(large, -step)
        else:
            rest.append(condition)
    return low, high, rest
