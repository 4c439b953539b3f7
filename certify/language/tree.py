"""The tree that plain text and LaTeX are both parsed to, and questions about it that need no meanings."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

from ..kernel.operators import BINDERS
from ..kernel.terms import MAX_DEPTH
from .errors import Source

_BINDERS = frozenset(op for op in BINDERS if not op.startswith("derivative"))
_NUMBER_SETS = {"R_bb": "R", "ℝ": "R", "real": "R", "Z_bb": "Z", "ℤ": "Z", "integer": "Z", "N_bb": "N", "ℕ": "N"}


class Node(NamedTuple):
    """What was written, with its place in the user's source.

    kind                      parts                           value
    number, name, builtin                                     the number or the name
    + - * / ^ ! neg           the operands
    and or not => <=>         the operands
    chain                     the sides                       the relations' tokens
    tuple                     what commas part                the brackets, such as `(]` or `‖‖`
    call, entry               the function, the arguments
    forall, exists, fun       the body                        the groups of variables
    typed                     a binder's variable             its sort
    given                     the two sides of a bar          the bar
    as                        a formula, `n -> infinity`
    phrase                    a parameter, the subjects       the property, such as `convex`

    LaTeX adds these:
    row                       factors side by side
    sub                       the base, the subscript         what that would add to a name
    mark                      the base                        prime, star, top, plus, ...
    over                      the body, both scripts          sum, sup, lim, forall, ...
    integral, derivative      the body, the variable, limits
    meet                      the operands                    wedge, vee, union, intersection or difference
    list                      formulas                        a comma, or `gap`
    doubt, loose              the usual reading               both readings in words
    opaque, fault             what is inside                  the command; a message and a fix
    nothing
    """

    kind: str
    start: int
    end: int
    parts: tuple[Node, ...] = ()
    value: Any = None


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


def shallow(source: Source, root: Node) -> Node:
    """The tree, unless it is too deep to give a term, so that all who read it may recurse."""
    level = [root]
    for _ in range(MAX_DEPTH + 100):  # brackets make nodes, and no terms
        level = [part for node in level for part in node.parts]
        if not level:
            return root
    raise source.error(root.start, f"a formula may nest at most {MAX_DEPTH} operations", "name its parts with `let`")


def shape(node: Node) -> Hashable:
    """A key that is the same for what is written alike, wherever it stands."""
    if node.kind in ("doubt", "loose"):
        return shape(node.parts[0])
    value = node.value
    if node.kind == "chain":
        value = tuple(sign.kind for sign in value)
    elif node.kind == "number":
        value = str(value)
    elif node.kind in ("+", "-", "*", "/", "neg", "and", "or", "=>", "<=>"):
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
    if sides[0].kind in ("tuple", "^", "sub") and not scripted(sides[0]):  # as in ||x|| <= r
        return [part.value for part in walk(sides[0]) if part.kind == "name"][:1]
    names = [side.value for side in sides if side.kind == "name"]
    return names if len(lower.parts) > 2 else names[:1]


def mentions(node: Node, name: str) -> bool:
    """Whether the name occurs, other than under a sum of its own."""
    if node.kind == "over" and name in index_names(node.parts[1]):
        return False
    return node.value == name if node.kind == "name" else any(mentions(part, name) for part in node.parts)


def bound_names(node: Node) -> list[str]:
    """The names that a node seems to bind."""
    if node.kind == "over":
        sides = [side.value for side in node.parts[1].parts]
        is_pair = node.parts[1].kind == "chain" and sides in (["i", "j"], ["j", "k"], ["k", "l"])
        is_over_pairs = is_pair and node.parts[1].value[0].kind in ("<", "!=") and mentions(node.parts[0], sides[1])
        return sides if is_over_pairs else index_names(node.parts[1])
    if node.kind in ("forall", "exists", "fun"):
        return [token.text for group in node.value for token in group.names]
    if node.kind == "integral" or (node.kind == "call" and node.parts[0].value in _BINDERS and len(node.parts) > 3):
        var = node.parts[1 if node.kind == "integral" else 2]
        symbol = scripted(var.parts[0] if var.kind == "typed" else var)
        return [symbol.name] if symbol and symbol.name else []
    return []


def unbound(node: Node, bound: frozenset[str] = frozenset()) -> Iterator[str]:
    """The names that stand outside every binder of theirs."""
    if node.kind == "name" and node.value not in bound:
        yield node.value
    bound = bound.union(bound_names(node))
    for part in node.parts:
        if node.kind == "phrase" and part.kind == "sub":  # the X_i are independent
            continue
        yield from unbound(part, bound)


class Scripted(NamedTuple):
    """A letter with its subscript, primes and stars, such as x_t^*."""

    stem: str  # x
    family: str  # x_star
    name: str | None  # x_t_star, if the subscript can be part of a name
    index: Node | None  # type: ignore[assignment]  # t


def scripted(node: Node) -> Scripted | None:
    marks = ""
    while node.kind == "mark" and node.value in ("prime", "star", "plus"):
        node, marks = node.parts[0], f"_{node.value}{marks}"
    if node.kind == "name":
        return Scripted(node.value, node.value + marks, node.value + marks, None)
    if node.kind != "sub" or node.parts[0].kind != "name":
        return None
    stem = node.parts[0].value
    return Scripted(stem, stem + marks, node.value and f"{stem}_{node.value}{marks}", node.parts[1])


def unscripted(node: Node) -> Node:
    """What carries the scripts and the factorials."""
    while node.kind in ("sub", "mark", "^", "!", "doubt"):
        node = node.parts[0]
    return node


def number_set(node: Node) -> tuple[str, str, Node | None] | None:
    """For the likes of R_+ and R^d: the letter, how its members compare with 0, and the exponent."""
    exponent, sign = None, ""
    if node.kind == "^":
        node, exponent = node.parts
    if node.kind in ("sub", "mark"):
        index = node.parts[-1]
        if index.kind == "chain" and index.parts[0].kind == "nothing" and index.parts[1].value == 0:
            sign = index.value[0].kind
        else:
            sign = {"plus": "+", "0": ">=", "plus_plus": ">"}.get(node.value, "?")
        node = node.parts[0]
    letter = _NUMBER_SETS.get(node.value) if node.kind == "name" else None
    if letter is None or sign not in ("", "+", "<", "<=", ">", ">="):
        return None
    if sign == "+" or (letter == "N" and not sign):
        sign = ">=" if letter == "R" else ">"
    return letter, sign, exponent


def require_clear_comma(source: Source, left: Node, right: Node) -> None:
    """Refuse a comma between formulas that could be part of a number, or that lets two names share their bounds."""
    last, first = list(walk(left))[-1], next(node for node in walk(right) if not node.parts)
    digits = source.quote(first)
    if last.kind == first.kind == "number" and first.start == last.end + 1 and len(digits.partition(".")[0]) == 3:
        raise source.error(last.end, "a number cannot hold a comma", "write 1000 or 0.5")
    if left.kind != "chain" or not scripted(left.parts[-1]) or scripted(left.parts[-2]):
        return
    shared = right.parts[0] if right.kind == "chain" else right
    signs = {left.value[-1].kind, *([right.value[0].kind] if right.kind == "chain" else [])}
    if scripted(shared) and shape(shared) != shape(left.parts[-1]) and (signs <= {"<", "<="} or signs <= {">", ">="}):
        both = f"both bounds on each of {source.quote(left.parts[-1])} and {source.quote(shared)}"
        raise source.two_readings(left.end, f"`{source.quote(left)} and {source.quote(right)}`", both)
