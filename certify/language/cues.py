"""The signs in a tree from which sorts can be told."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .notation import OPERATOR_NAMES
from .tree import Node, scripted, unscripted, walk

OPERATORS = OPERATOR_NAMES | {"P": "Pr", "P_bf": "Pr", "E_bf": "E"}
OPERATORS |= dict.fromkeys(("lambda_min", "lambda_max", "inverse", "frobenius", "operator_norm"), "trace")
OPERATORS |= dict.fromkeys(("norm", "norm_one", "norm_max"), "norm") | {"inner": "inner", "transpose": "transpose"}
SAME_SORT = ("+", "-", "neg", "doubt", "loose")


def operator_of(node: Node) -> str:
    """The operator that a call applies, if it is one whose argument shows a sort."""
    if node.kind not in ("call", "entry"):
        return ""
    head, symbol = unscripted(node.parts[0]), scripted(node.parts[0])
    name = symbol.name if symbol and symbol.name in OPERATORS else head.value
    if head.kind == "name" and name in ("E", "P") and node.kind == "call" and node.value != "[]":
        inside = [part for arg in node.parts[1:] for part in walk(arg)]
        if not any(part.kind == "chain" or (part.kind == "name" and part.value.isupper()) for part in inside):
            return ""  # E(1 - x) and P(x) may be any functions
    return OPERATORS.get(name, "") if isinstance(name, str) else ""


def alike_parts(node: Node) -> Sequence[Node]:
    """The parts that have the sort of the whole, if that is a vector or a matrix."""
    if node.kind in SAME_SORT or (node.kind == "tuple" and node.value in ("()", "[]") and len(node.parts) == 1):
        return node.parts
    if node.kind in ("/", "given", "^") or (node.kind, node.value) in (("over", "sum"), ("mark", "top")):
        is_scalar_power = node.kind == "^" and unscripted(node).kind == "tuple" and unscripted(node).value != "()"
        return () if is_scalar_power else node.parts[:1]
    return node.parts[1:] if operator_of(node) == "E" else ()


def is_transposed(node: Node) -> bool:
    return (node.kind, node.value) == ("mark", "top") or (node.kind == "^" and node.parts[1].value == "T")


def is_negative(bracket: Node) -> bool:
    return len(bracket.parts) == 1 and bracket.parts[0].kind == "neg" and bracket.parts[0].parts[0].kind == "number"


def is_inequality(node: Node) -> bool:
    return node.kind == "chain" and all(sign.kind in ("<", "<=", ">", ">=") for sign in node.value)


def is_wide(node: Node) -> bool:
    """Whether a node shows that its claim is about more than numbers."""
    if node.kind in ("call", "entry"):
        return bool(operator_of(node)) or node.parts[0].value in ("integral", "derivative", "sup", "inf", "limit")
    is_measured = node.kind == "tuple" and node.value in ("‖‖", "⟨⟩")
    return (
        is_measured
        or node.kind in ("integral", "derivative", "phrase", "over")
        or (node.value in ("top", "min", "max") and node.kind in ("mark", "sub"))
    )


def standing_alone(node: Node) -> Iterator[Node]:
    """The names that are neither before a bracket nor under a subscript, nor the subject of a phrase."""
    if node.kind == "name":
        yield node
    for at, part in enumerate(node.parts):
        following = node.parts[at + 1 : at + 2]
        before_bracket = node.kind == "row" and [unscripted(each).kind for each in following] == ["tuple"]
        is_head = at == 0 and node.kind in ("call", "entry", "sub")
        is_named = node.kind == "phrase" or (operator_of(node) == "nabla" and at == 1)
        if not scripted(part) or not (before_bracket or is_head or is_named):
            yield from standing_alone(part)
