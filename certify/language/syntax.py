"""The grammar of formulas: tokens become a tree, with no regard yet to what the names mean."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

from flint import fmpq, fmpz

from ..kernel.sorts import MAT, VEC
from ..kernel.terms import BOOL, END, EXTENDED, INTEGER, REAL, Sort, arrow
from .errors import InputError, Source, did_you_mean
from .meanings import OUTCOME
from .notation import COMPARISONS, RELATIONS
from .tokens import Token
from .tree import Node as Node
from .tree import builtin_call, number_set
from .tree import shape as shape
from .tree import walk as walk

MAX_NESTING = 100
MAX_DIGITS = 10_000  # of a number written out, so also the size of its exponent

SORTS = {sort.name: sort for sort in (REAL, INTEGER, BOOL, EXTENDED, END, VEC, MAT)} | {"ℝ": REAL, "ℤ": INTEGER}
SORTS |= {"event": arrow(OUTCOME, BOOL), "set": arrow(INTEGER, BOOL)}
IMPLIES, OR, AND, NOT, RELATION, SUM, PRODUCT, SIGN, POWER = range(1, 10)
_BINDING = {"=>": IMPLIES, "<=>": IMPLIES, "or": OR, "and": AND, "+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT}
_BINDING |= dict.fromkeys(RELATIONS, RELATION) | {"^": POWER}
_CLOSERS = {"(": ")]", "[": "])", "|": "|", "⌊": "⌋", "⌈": "⌉", "‖": "‖", "⟨": "⟩"}
_FENCES = {"|": "abs", "⌊": "floor", "⌈": "ceil"}
_CLAUSES = frozenset({"by", "from", "given", "with", "in", "at", "as"})  # names anywhere but right after a term
_FIXES = {
    "=<": "write `<=`",
    "<>": "write `!=`",
    "&&": "write `and`",
    "&": "write `and`",
    "->": "write `=>` for an implication",
    "%": "write a remainder as a - b*floor(a/b), and 5% as 0.05",
    ",": "join formulas with `and`; write numbers with a decimal point and no commas",
    '"': "close the quotation on the same line",
    "/": "a comment starts with `#`",
    "∑": "write sum(term, i, low, high)",
    "≈": "state a bound, such as |a - b| <= 0.001",
}
T = TypeVar("T")


def decimal(source: Source, start: int, text: str) -> fmpq:
    mantissa, _, exponent = text.replace("−", "-").lower().partition("e")
    whole, _, decimals = mantissa.partition(".")
    if len(exponent) > 9 or len(whole + decimals) + abs(int(exponent or 0)) > MAX_DIGITS:
        raise source.error(start, f"a number may have at most {MAX_DIGITS:,} digits", "write 10^n")
    return fmpq(fmpz(whole + decimals)) * fmpq(10) ** (int(exponent or 0) - len(decimals))


class Group(NamedTuple):
    """Variables that are introduced together, as in `j != l in 1..M` or `t : integer >= 0`."""

    names: tuple[Token, ...]
    sort: Sort | None = None
    limits: tuple[Node, ...] = ()
    bound: tuple[Token, Node] | None = None
    distinct: bool = False


class Parser:
    """A precedence parser over one statement's tokens. `sorts` gives each declared sort's number of arguments."""

    def __init__(self, source: Source, tokens: list[Token], end: int, sorts: Mapping[str, int]) -> None:
        self.source, self.sorts = source, sorts
        end = tokens[-1].end if tokens else end
        self.tokens = [*tokens, *[Token("end", "", end, end)] * 3]
        self.at = self.nesting = self.bars = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.at]

    def take(self) -> Token:
        self.at += 1
        return self.tokens[self.at - 1]

    def sees(self, text: str, ahead: int = 0) -> bool:
        token = self.tokens[self.at + ahead]
        return token.text == text and token.kind != "string"

    def accept(self, text: str) -> bool:
        found = self.sees(text)
        self.at += found
        return found

    def expect(self, kind: str, what: str = "", fix: str = "") -> Token:
        if self.next.kind != kind:
            raise self.unexpected(what or f"`{kind}`", fix)
        return self.take()

    def unexpected(self, wanted: str, fix: str = "") -> InputError:
        token = self.next
        found = "the end" if token.kind == "end" else f"`{token.text[:40]}`"
        if not token.text.isprintable():
            found = f"the character U+{ord(token.text[0]):04X}"
        return self.source.error(token.start, f"expected {wanted}, but found {found}", _FIXES.get(token.kind, fix))

    def finish(self) -> None:
        if self.next.kind != "end":
            raise self.unexpected("nothing more", "remove it, or open its bracket" if self.next.kind in ")]" else "")

    def listed(self, item: Callable[[], T]) -> list[T]:
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def quote(self, node: Node) -> str:
        return self.source.quote(node)

    def two_readings(self, start: int, first: str, second: str) -> InputError:
        return self.source.two_readings(start, first, second)

    def parameters(self) -> tuple[Group, ...]:
        if not self.accept("(") or self.accept(")"):
            return ()
        groups = self.groups()
        self.expect(")")
        return groups

    def formula(self) -> Node:
        """An expression, which may end as in `as n -> infinity` or `as x -> 0+`."""
        node = self.expression()
        if not self.accept("as"):
            return node
        var, arrow_sign, place = self.expression(RELATION), self.expect("->"), self.expression(PRODUCT)
        if self.next.kind in ("+", "-"):
            place = Node("mark", place.start, self.next.end, (place,), "plus" if self.take().kind == "+" else "minus")
        return Node(
            "as", node.start, place.end, (node, Node("chain", var.start, place.end, (var, place), (arrow_sign,)))
        )

    def _deeper(self) -> None:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            message = f"a formula may nest at most {MAX_NESTING} levels deep"
            raise self.source.error(self.next.start, message, "name its parts with `let`")

    def expression(self, weakest: int = 0) -> Node:
        """The longest expression whose operators all bind more tightly than `weakest`."""
        self._deeper()
        left = self._operand()
        while (binding := self._binding(left)) > weakest:
            token = self.next
            if token.kind not in _BINDING and binding == PRODUCT:
                right = self.expression(PRODUCT)
                left = Node("*", left.start, right.end, (left, right), token.start)
                continue
            if binding == RELATION:
                signs, sides = [], [left]
                while self._binding(sides[-1]) == RELATION:
                    signs.append(self.relation())
                    sides.append(self.expression(RELATION))
                left = Node("chain", left.start, sides[-1].end, tuple(sides), tuple(signs))
                continue
            self.at += 1
            right = self.expression(binding - 1 if binding in (POWER, IMPLIES) else binding)
            if binding == POWER and right.kind == "!":
                base, exponent = self.quote(left), self.quote(right.parts[0])
                raise self.two_readings(left.start, f"{base}^({exponent}!)", f"({base}^{exponent})!")
            if binding in (PRODUCT, POWER) and token.kind != "*" and self._adjacent():
                first, second, third = self.quote(left), self.quote(right), self.quote(self.expression(SIGN))
                inner = f"{first}{token.kind}({second}*{third})"
                raise self.two_readings(left.start, f"({first}{token.kind}{second})*{third}", inner)
            left = Node(token.kind, left.start, right.end, (left, right), token.start)
        if weakest < PRODUCT and self._adjacent():
            raise self._missing_operator(left)
        self.nesting -= 1
        return left

    def _binding(self, left: Node) -> int:
        """How tightly what comes next binds to `left`. After a number or a bracket, `*` may be left out."""
        token, after = self.next, self.tokens[self.at + 1]
        if token.kind in _BINDING:
            return _BINDING[token.kind]
        if self.sees("in") and (token.kind == "in" or after.kind in ("[", "(") or after.text in (*SORTS, "ℕ")):
            return RELATION
        while left.kind in ("*", "neg"):
            left = left.parts[-1]
        is_factor = (self._adjacent() and token.kind != "number") or (token.kind == "|" and not self.bars)
        if left.kind == "number" and left.value != 0:
            return PRODUCT if is_factor and not token.text.startswith("_") else 0
        return PRODUCT if left.kind == "tuple" and is_factor and token.kind != "|" else 0

    def relation(self) -> Token:
        """A relation, with the variables after it on which the constant of an order may depend: `<~_(a, b)`."""
        sign = self.take()
        if sign.text == "in":
            return sign._replace(kind="in")
        if sign.kind in "≲≳≍" and self.next.text.startswith("_") and self.next.start == sign.end:
            name = self.take()
            if name.text != "_":
                return sign._replace(node=Node("name", name.start + 1, name.end, (), name.text[1:]))
            return sign._replace(node=self._bracket(self.expect("("))._replace(kind="list"))
        return sign

    def _adjacent(self) -> bool:
        """Whether another operand follows with no operator before it."""
        return self.next.kind in ("number", "(", "√", "⌊", "⌈", "⟨") or (
            self.next.kind == "name" and self.next.text not in _CLAUSES
        )

    def _missing_operator(self, left: Node) -> InputError:
        while left.kind in _BINDING:
            left = left.parts[-1]
        start, first, second = self.next.start, self.quote(left), self.quote(self.expression(SIGN))
        fix = f"write {first}*{second}" + (f", or {first}({second}) for a function" if left.kind == "name" else "")
        return self.source.error(start, f"an operator is missing before `{second[:40]}`", fix)

    def _operand(self) -> Node:
        token = self.take()
        kind, start = token.kind, token.start
        if kind == "number":
            node = Node(kind, start, token.end, (), decimal(self.source, start, token.text))
        elif kind == "name":
            node = Node(kind, start, token.end, (), token.text)
        elif kind == "latex":
            node = token.node
        elif kind == "∞":
            node = Node("builtin", start, token.end, (), "infinity")
        elif kind == "@":
            name = self.expect("name", "the name of a built-in")
            node = Node("builtin", start, name.end, (), name.text)
        elif kind in _CLOSERS:
            node = self._bracket(token)
        elif kind in ("-", "+", "not"):
            inner = self.expression(NOT if kind == "not" else SIGN)
            return inner if kind == "+" else Node("neg" if kind == "-" else kind, start, inner.end, (inner,))
        elif kind == "√":
            inner = self.expression(SIGN)
            if self.next.kind in ("*", "/") and inner.kind not in ("tuple", "number"):
                root, sign, rest = self.quote(inner), self.take().kind, self.quote(self.expression(SIGN))
                raise self.two_readings(start, f"sqrt({root}){sign}{rest}", f"sqrt({root}{sign}{rest})")
            return builtin_call("sqrt", start, inner.end, inner)
        elif kind in ("forall", "exists", "fun"):
            groups = self.groups()
            self.expect(":", "`:` after the variables", f"write `{kind} x: ...` or `{kind} n : integer: ...`")
            body = self.expression()
            return Node(kind, start, body.end, (body,), groups)
        else:
            self.at -= 1
            raise self.unexpected("a number, a name or a bracket")
        return self._suffixes(node)

    def _suffixes(self, node: Node) -> Node:
        nesting = self.nesting
        while self.next.kind == "[" or (self.next.kind == "(" and node.kind in ("name", "builtin", "call")):
            self._deeper()
            opening = self.take()
            kind, closing = ("call", ")") if opening.kind == "(" else ("entry", "]")
            parts = (node, *self.listed(self._argument))
            node = Node(kind, node.start, self._close(opening, closing).end, parts)
        self.nesting = nesting
        if self.next.kind == "!":
            node, inner = Node("!", node.start, self.take().end, (node,)), self.quote(node)
            if self.next.kind == "!":
                raise self.two_readings(node.start, f"({inner}!)!", "the double factorial, which is not built in")
        return node

    def _argument(self) -> Node:
        bars, self.bars = self.bars, 0
        node = self.expression()
        if self.accept("|"):
            given = self.listed(self.expression)
            condition = given[0] if len(given) == 1 else Node("list", given[0].start, given[-1].end, tuple(given), ",")
            node = Node("given", node.start, condition.end, (node, condition), "|")
        self.bars = bars
        if node.kind == "name" and self.accept(":"):
            sort = self.sort()
            return Node("typed", node.start, self.tokens[self.at - 1].end, (node,), sort)
        return node

    def _bracket(self, opening: Token) -> Node:
        closers, bars = _CLOSERS[opening.kind], self.bars
        is_range = self.at > 1 and self.sees("in", -2)
        self.bars = int(opening.kind == "|")
        parts = self.listed(self.expression) if opening.kind in "([⟨" else [self.expression()]
        is_half_open = len(parts) == 2 and self.next.kind == closers[-1]
        closing, self.bars = self._close(opening, closers[-1] if is_half_open else closers[0]), bars
        if opening.kind in _FENCES:
            return builtin_call(_FENCES[opening.kind], opening.start, closing.end, *parts)
        only_groups = opening.kind == "[" and len(parts) == 1 and not is_range
        return Node(
            "tuple", opening.start, closing.end, tuple(parts), "()" if only_groups else opening.kind + closing.kind
        )

    def _close(self, opening: Token, closing: str) -> Token:
        if self.next.kind == "end":
            raise self.source.error(opening.start, f"this `{opening.text}` is never closed", f"add `{closing}`")
        return self.expect(closing)

    def groups(self) -> tuple[Group, ...]:
        """Variables with their sorts and ranges. Names in a row share what follows the last of them."""
        return tuple(self.listed(self._group))

    def _group(self) -> Group:
        names = self.listed(lambda: self.expect("name", "a variable's name"))
        distinct = len(names) == 1 and self.sees("!=") and self.sees("in", 2)
        if distinct:
            self.at += 1
            names.append(self.expect("name", "a variable's name"))
        sort = None
        if self.sees(":") and self._sort_follows():
            self.at += 1
            sort = self.sort()
        if self.sees("in"):
            sign = self.relation()
            if self.next.text in SORTS:
                return Group(tuple(names), self.sort())
            low = self.expression(RELATION)
            if (low.kind == "tuple" and len(low.parts) == 2) or (self.next.kind != ".." and low.kind != "number"):
                return Group(tuple(names), sort or _sort_within(low), (), (sign, low))
            self.expect("..", "a range such as 1..n")
            return Group(tuple(names), sort or INTEGER, (low, self.expression(RELATION)), None, distinct)
        if self.next.kind in COMPARISONS:
            return Group(tuple(names), sort, (), (self.take(), self.expression(RELATION)))
        return Group(tuple(names), sort)

    def _sort_follows(self) -> bool:
        """Whether the colon ahead starts a sort, rather than a binder's body."""
        at = self.at
        try:
            self.at += 1
            self.sort()
            return self.next.kind in (":", ",", ")", "end", "name", *COMPARISONS)
        except InputError:
            return False
        finally:
            self.at = at

    def sort(self) -> Sort:
        nesting = self.nesting
        try:
            self._deeper()
            sort = self._simple_sort()
            return arrow(sort, self.sort()) if self.accept("->") else sort
        finally:
            self.nesting = nesting

    def _simple_sort(self) -> Sort:
        if self.next.kind == "(":
            opening, sort = self.take(), self.sort()
            self._close(opening, ")")
            return sort
        if self.accept("'"):
            return Sort("'" + self.expect("name", "a sort variable such as 'a").text)
        name = self.expect("name", "a sort, such as real or integer")
        if name.text == "random":
            is_bare = self.next.kind != "name" or self.next.text not in SORTS
            return arrow(OUTCOME, REAL if is_bare else SORTS[self.take().text])
        if name.text in SORTS:
            return SORTS[name.text]
        if name.text not in self.sorts:
            fix = "use real or integer, and state a range with `assume`; other sorts need an `import`"
            fix = "write `integer`" if name.text == "int" else did_you_mean(name.text, [*SORTS, *self.sorts], fix)
            raise self.source.error(name.start, f"there is no sort `{name.text}`", fix)
        if not self.sorts[name.text]:
            return Sort(name.text)
        example = f"{name.text}({', '.join(['real'] * self.sorts[name.text])})"
        opening, args = self.expect("(", f"the arguments of `{name.text}`", f"write {example}"), self.listed(self.sort)
        self._close(opening, ")")
        if len(args) != self.sorts[name.text] or any(arg.name == "->" for arg in args):
            raise self.source.error(name.start, f"`{name.text}` takes sorts that are not functions", f"write {example}")
        return Sort(name.text, tuple(args))


def _sort_within(space: Node) -> Sort | None:
    found = number_set(space)
    if found and found[2]:
        return MAT if found[2].kind == "*" else VEC
    is_range = space.kind == "tuple" and (len(space.parts) == 1 or any(p.kind == "opaque" for p in space.parts))
    return INTEGER if is_range or (found and found[0] != "R") else None
