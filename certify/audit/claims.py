"""A proof's checks as separate claims, for deriving constants and trying repairs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..kernel.logic.theorem import owed
from ..kernel.terms import Claim, Term, body_at, conjuncts, make
from ..language.outline import Item, Outline, walk


def claims(outline: Outline) -> list[tuple[Item, Claim]]:
    """Each check that has no block, under the conjuncts of all the facts before it. Constants stay variables.

    A check with a block is represented by the `goal` at the end of that block. What a `by` supplies is not included.
    """
    lines = outline.statement.lines

    def visit(items: Sequence[Item], facts: list[Term]) -> Iterator[tuple[Item, Claim]]:
        for item in items:
            if item.block:
                yield from visit(item.block, list(facts))
                facts += [lines[inner.index].formula for inner in walk(item.block) if inner.kind == "cite"]
            elif item.index >= 0 and item.kind not in ("assume", "refute"):
                yield item, Claim(tuple(facts), owed(lines[item.index]))
            formula = lines[item.index].formula if item.index >= 0 and item.kind != "refute" else None
            if item.kind == "suppose":
                formula = item.terms[0]
            elif item.kind == "case":
                facts += [make("implies", item.block[0].terms[0], result) for result in item.terms]
            elif formula and item.kind in ("obtain", "cite"):
                for term in item.terms:
                    formula = formula.args[1] if formula.op == "implies" else body_at(formula, term)
            facts += conjuncts(formula) if formula else []

    return list(visit([item for item in outline.items if item.kind != "instance"], []))
