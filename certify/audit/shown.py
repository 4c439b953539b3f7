"""A line is shown with the user's abbreviations only if, with those put in, it is the line that the kernel checks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from ..kernel.errors import Rejected
from ..kernel.logic.functions import instance, reduced
from ..kernel.logic.statement import Statement
from ..kernel.terms import Term, bind, body_at, conjuncts, make, subterms, variable
from ..language.outline import Item, Outline

Definitions = Mapping[Term, Term]  # the value of each `let` name, with no such name in it


def _drops_an_argument(function: Term) -> bool:
    """Whether `f(1/0)` could be shown for a line in which the kernel sees no division."""
    while function.op == "fun":
        var = variable("#", function.data[1])
        if var not in (function := body_at(function, var)).free:
            return True
        function = instance(function, {var: variable("##", var.sort)})
    return False


def _expanded(written: Term, definitions: Definitions) -> Term | None:
    values = {var: definitions[var] for var in written.free if var in definitions}
    functions = (term for term in subterms(written) if term.op == "apply" and term.args[0].op == "fun")
    if any(map(_drops_an_argument, (*values.values(), *(term.args[0] for term in functions)))):
        return None
    try:
        return (instance(written, values) if values else written).plain
    except Rejected:
        return None


def _says(item: Item, written: Term, formula: Term, definitions: Definitions) -> bool:
    """Whether the kernel's `formula` for this item is what `written` says."""
    if item.kind == "obtain":
        for var in reversed(item.terms):
            written = bind("exists", var, written)
    expanded = _expanded(written, definitions)
    if item.kind == "cover":  # the kernel also demands that the cases are defined
        return expanded is conjuncts(formula)[-1].plain
    return expanded is formula.plain


def _kernels(item: Item, statement: Statement) -> Term:
    """The kernel's formula, opened as far as the item's place in its blocks has opened it."""
    if item.index < 0:
        return item.terms[0] if item.kind == "suppose" else item.block[0].terms[0]
    formula = statement.lines[item.index].formula
    if item.kind == "cite":
        for term in item.terms:
            formula = formula.args[1] if formula.op == "implies" else body_at(formula, term)
    return formula


def _let(item: Item, definitions: Definitions) -> Item:
    """`name = value`, at new variables if it is a function."""
    name, written, value = item.terms
    left, right = name, written if _expanded(written, definitions) is value.plain else value
    while right.sort.name == "->":
        var = variable(right.name if right.op == "fun" else "x", right.sort.args[0])
        while var.name in {other.name for other in left.free | right.free}:
            var = variable(var.name + "'", var.sort)
        left, right = make("apply", left, var), reduced(make("apply", right, var))
    return item._replace(written=make("eq", left, right))


def _faithful(items: Iterable[Item], statement: Statement, around: Definitions) -> tuple[Item, ...]:
    definitions, found = dict(around), []
    for item in items:
        if item.kind == "let":
            item = _let(item, definitions)
            definitions[item.terms[0]] = item.terms[2]
        elif item.written is not None and (item.index >= 0 or item.kind in ("suppose", "case")):
            formula = _kernels(item, statement)
            if not _says(item, item.written, formula, definitions):
                for var in item.terms if item.kind == "obtain" else ():
                    formula = body_at(formula, var)
                item = item._replace(written=formula)
        if item.block:
            item = item._replace(block=_faithful(item.block, statement, definitions))
        found.append(item)
    return tuple(found)


def definitions_of(outline: Outline) -> Definitions:
    return {item.terms[0]: item.terms[2] for item in outline.items if item.kind == "let"}


def faithful(outline: Outline, around: Definitions | None = None) -> Outline:
    """The outline with the kernel's own formula in the place of each written one that says something else."""
    return outline._replace(items=_faithful(outline.items, outline.statement, around or {}))
