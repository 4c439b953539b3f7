"""Bounds that hide a constant. The facts share one, C, and a goal may have a larger one, which depends on C alone."""

from __future__ import annotations

from collections.abc import Iterable

from .expressions import Expr, Unreadable, free_letters, letter, numeral, relation, substituted, walk

HIDDEN = letter("C_hidden")
SLACK = 64  # how much a goal may lose in numerical factors


def with_constant(left: Expr, sign: str, right: Expr) -> Expr | None:
    """`a \\lesssim b`, `a = O(b)` or `a \\le c + O(b)` as a comparison. None if no constant is hidden."""
    has_order = [any(part.kind == "order" for part in walk(side)) for side in (left, right)]
    if sign in ("lesssim", "gtrsim") and not any(has_order):
        small, large = (left, right) if sign == "lesssim" else (right, left)
        return relation("<=", small, Expr("row", None, (HIDDEN, large)))
    if not any(has_order):
        return None
    if sign == "=" and right.kind == "order" and not has_order[0]:
        return relation("<=", Expr("bars", "", (left,)), _explicit(right))
    if sign in ("<=", "<") and not has_order[0]:
        return relation("<=", left, _explicit(right))
    raise Unreadable("`O(...)` hides a constant")


def _explicit(bound: Expr) -> Expr:
    if bound.kind == "+":
        return bound.with_parts(tuple(map(_explicit, bound.parts)))
    inner = bound.parts[0] if bound.kind == "order" else bound
    if any(part.kind == "order" for part in walk(inner)):
        raise Unreadable("`O(...)` hides a constant")
    return Expr("row", None, (HIDDEN, inner)) if bound.kind == "order" else bound


def loosened(goal: Expr, facts: Iterable[Expr]) -> Expr:
    """The goal with a constant that is large enough for a few uses of the facts."""
    if any(HIDDEN in free_letters(fact) for fact in facts):
        return substituted(goal, {HIDDEN: Expr("row", None, (numeral(SLACK), Expr("^", None, (HIDDEN, numeral(2)))))})
    return substituted(goal, {HIDDEN: numeral(SLACK)})
