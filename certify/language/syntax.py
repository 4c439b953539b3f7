"""The grammar of formulas: tokens become a tree, with no regard yet to what the names mean."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from flint import fmpq, fmpz

from ..kernel.terms import BOOL, END, EXTENDED, INTEGER, REAL, Sort, arrow
from .errors import InputError, Source, did_you_mean
from .tokens import Token

MAX_NESTING = 100
MAX_DIGITS = 10_000  # of a number written out, so also the size of its exponent

SORTS = {sort.name: sort for sort in (REAL, INTEGER, BOOL, EXTENDED, END)} | {"ℝ": REAL, "ℤ": INTEGER}
RELATIONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "=": "eq", "!=": "ne"}
IMPLIES, OR, AND, NOT, RELATION, SUM, PRODUCT, SIGN, POWER = range(1, 10)
_BINDING = {"=>": IMPLIES, "<=>": IMPLIES, "or": OR, "and": AND, "+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT}
_BINDING |= dict.fromkeys(RELATIONS, RELATION) | {"^": POWER}
_BRACKETS = {"(": (")", ""), "[": ("]", ""), "|": ("|", "abs"), "⌊": ("⌋", "floor"), "⌈": ("⌉", "ceil")}
_CLAUSES = frozenset({"by", "from", "given", "with", "in", "at"})  # names anywhere but right after a term
_FIXES = {
    "=<": "write `<=`",
    "<>": "write `!=`",
    "&&": "write `and`",
    "&": "write `and`",
    "->": "write `=>` for an implication",
    "%": "write a remainder as a - b*floor(a/b), and 5% as 0.05",
    "∞": "there is no infinity: state the claim for every finite value",
    ",": "join formulas with `and`; write numbers with a decimal point and no commas",
    '"': "close the quotation on the same line",
    "/": "a comment starts with `#`",
    "∑": "write sum(term, i, low, high)",
    "≈": "state a bound, such as |a - b| <= 0.001",
    "≲": "write the constant out, as in a <= C*b, or ask `certify best C` for it",
    "≳": "write the constant out, as in a >= c*b",
}
T = TypeVar("T")


class Node(NamedTuple):
    """`kind` is number, name, builtin, call, entry, chain, tuple, a binder's word or an operator's sign."""

    kind: str
    start: int
    end: int
    parts: tuple[Node, ...] = ()
    value: Any = None  # a number, a name, a chain's relation tokens or a binder's groups


def nothing(offset: int) -> Node:
    """A part that was left out."""
    return Node("nothing", offset, offset)


def builtin_call(name: str, start: int, end: int, *args: Node) -> Node:
    return Node("call", start, end, (Node("builtin", start, end, (), name), *args))


def walk(node: Node) -> Iterator[Node]:
    """The node and all below it, from left to right."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.parts))


def shape(node: Node) -> Hashable:
    """A key that is the same for what is written alike, wherever it stands."""
    if node.kind in ("doubt", "loose"):
        return shape(node.parts[0])
    value = node.value
    if node.kind == "chain":
        value = tuple(sign.kind for sign in value)
    elif node.kind == "number":
        value = str(value)
    elif node.kind in _BINDING or node.kind == "neg":
        value = None
    return (node.kind, value, *map(shape, node.parts))


def index_names(lower: Node) -> list[str]:
    """The names that the subscript of a sum seems to introduce: i and j in `1 <= i < j <= n`, and j in `j != i`."""
    if lower.kind == "name":
        return [lower.value]
    if lower.kind in ("list", "given"):
        return [name for part in lower.parts for name in index_names(part)]
    if lower.kind != "chain":
        return []
    sides = lower.parts[1:-1] or lower.parts
    names = [side.value for side in sides if side.kind == "name"]
    return names if len(lower.parts) > 2 else names[:1]


def mentions(node: Node, name: str) -> bool:
    """Whether the name occurs, other than under a sum of its own."""
    if node.kind == "over" and name in index_names(node.parts[1]):
        return False
    return node.value == name if node.kind == "name" else any(mentions(part, name) for part in node.parts)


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
        self.at = self.nesting = 0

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
        return " ".join(self.source.text[node.start : node.end].split())

    def two_readings(self, start: int, first: str, second: str) -> InputError:
        return self.source.error(start, f"this has two readings: {first} and {second}", "write the one that you mean")

    def _deeper(self) -> None:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            message = f"a formula may nest at most {MAX_NESTING} levels deep"
            raise self.source.error(self.next.start, message, "name its parts with `let`")

    def expression(self, weakest: int = 0) -> Node:
        """The longest expression whose operators all bind more tightly than `weakest`."""
        self._deeper()
        left = self._operand()
        while (binding := _BINDING.get((token := self.next).kind, 0)) > weakest:
            if binding == RELATION:
                signs, sides = [], [left]
                while self.next.kind in RELATIONS:
                    signs.append(self.take())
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

    def _adjacent(self) -> bool:
        """Whether another operand follows with no operator before it."""
        return self.next.kind in ("number", "(", "√") or (self.next.kind == "name" and self.next.text not in _CLAUSES)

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
        elif kind == "@":
            name = self.expect("name", "the name of a built-in")
            node = Node("builtin", start, name.end, (), name.text)
        elif kind in _BRACKETS:
            node = self._bracket(token)
        elif kind in ("-", "+", "not"):
            inner = self.expression(NOT if kind == "not" else SIGN)
            return inner if kind == "+" else Node("neg" if kind == "-" else kind, start, inner.end, (inner,))
        elif kind == "√":
            inner = self.expression(SIGN)
            if self.next.kind in ("*", "/") and inner.kind not in ("tuple", "number"):
                root, sign, rest = self.quote(inner), self.take().kind, self.quote(self.expression(SIGN))
                raise self.two_readings(start, f"sqrt({root}){sign}{rest}", f"sqrt({root}{sign}{rest})")
            return Node("call", start, inner.end, (Node("builtin", start, token.end, (), "sqrt"), inner))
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
        node = self.expression()
        if node.kind == "name" and self.accept(":"):
            sort = self.sort()
            return Node("typed", node.start, self.tokens[self.at - 1].end, (node,), sort)
        return node

    def _bracket(self, opening: Token) -> Node:
        closing, function = _BRACKETS[opening.kind]
        parts = self.listed(self.expression) if opening.kind == "(" else [self.expression()]
        end = self._close(opening, closing).end
        if function:
            return Node("call", opening.start, end, (Node("builtin", opening.start, end, (), function), *parts))
        return Node("tuple", opening.start, end, tuple(parts))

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
        if self.accept("in"):
            if self.next.text in SORTS:
                return Group(tuple(names), self.sort())
            low = self.expression(RELATION)
            self.expect("..", "a range such as 1..n")
            return Group(tuple(names), sort or INTEGER, (low, self.expression(RELATION)), None, distinct)
        if self.next.kind in RELATIONS:
            return Group(tuple(names), sort, (), (self.take(), self.expression(RELATION)))
        return Group(tuple(names), sort)

    def _sort_follows(self) -> bool:
        """Whether the colon ahead starts a sort, rather than a binder's body."""
        at = self.at
        try:
            self.at += 1
            self.sort()
            return self.next.kind in (":", ",", ")", "end", "name", *RELATIONS)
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
