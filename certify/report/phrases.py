"""The wording of what single claims and whole proofs have in common: values, witnesses and repairs."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import partial, reduce

from flint import fmpq

from certify.audit.results import Model, Point, Repair
from certify.kernel.errors import Rejected, TooLarge
from certify.kernel.logic.functions import instance
from certify.kernel.printing import show
from certify.kernel.terms import RELATIONS, SCALARS, Sort, Term, make, number, variable
from certify.numeric.balls import Evaluator
from certify.numeric.digits import DIGITS, decimal

from .card import Item, Phrase, Row, joined, row, sentence

NOT_MET = "The assumptions are not shown satisfiable: no point that meets them was found."
_ONE = number(1)
_PLAIN = re.compile(r"-?(\d\d?/\d\d?|[\d.]+(e-?\d+)?)")


def approximation(value: Term) -> Phrase:
    """A decimal to put after a value, unless the value is as plain already."""
    if value.sort not in SCALARS or (value.free and value.depth > 12):  # shared factors can be exponentially many
        return ()
    coefficient, above, below = _factors(value)
    digits = decimal(coefficient)
    if digits is None or _PLAIN.fullmatch(show(coefficient)):
        return ()
    if not value.free:
        return (f" ≈ {digits}",)
    if any(factor.op != "var" for factor in (*above, *below)) or len(digits) < DIGITS:
        return ()
    near = reduce(partial(make, "mul"), above, number(fmpq(*Decimal(digits).as_integer_ratio())))
    near = reduce(partial(make, "div"), below, near)
    return () if show(near) == show(value) else (" ≈ ", near)


def _factors(term: Term) -> tuple[Term, list[Term], list[Term]]:
    """A product's numerical coefficient, and its other factors above and below the line."""
    if not term.free:
        return term, [], []
    if term.op not in ("mul", "div"):
        return _ONE, [term], []
    (a, above, below), (b, up, down) = map(_factors, term.args)
    coefficient = a if b is _ONE else b if a is _ONE and term.op == "mul" else make(term.op, a, b)
    return (coefficient, above + up, below + down) if term.op == "mul" else (coefficient, above + down, below + up)


def equation(var: Term, value: Term) -> Phrase:
    if var.sort in SCALARS and value.sort in SCALARS:
        return (make("eq", var, value), *approximation(value))
    return (var, " = ", value)


def point(values: Point, model: Model = ()) -> Phrase:
    numbers = [equation(var, value) for var, value in values.items()]
    return joined([*numbers, *((f"{name} = {text}",) for name, text in model)])


def distinctly_named(values: Iterable[tuple[str, Term]]) -> list[tuple[str, Term]]:
    found: dict[str, Term] = {}
    for name, value in values:
        while name in found:
            name += "'"
        found[name] = value
    return list(found.items())


def named_values(values: Iterable[tuple[str, Term]]) -> Phrase:
    return joined(equation(variable(name, value.sort), value) for name, value in distinctly_named(values))


def _sort_name(sort: Sort) -> str:
    """As it is declared, such as `random real`."""
    if sort in SCALARS:
        return sort.name
    from certify.language.presentation import readable_sort

    return readable_sort(sort)


def declarations(variables: Iterable[Term]) -> Phrase:
    by_sort: dict[str, list[Phrase]] = {}
    for var in variables:
        by_sort.setdefault(_sort_name(var.sort), []).append((var,))
    return joined(((*joined(names), f" : {sort}") for sort, names in by_sort.items()), ";  ")


def failing_part(formula: Term, witness: Point) -> Term | None:
    """The comparison that fails at the witness, with the witness put in, if the formula comes down to one."""
    try:
        part = instance(formula, witness)
    except (Rejected, TooLarge):
        return None
    numbers = Evaluator({})
    while part.op in ("and", "implies"):
        first = numbers.holds(part.args[0])
        part = part.args[1] if first else part.args[0]
    return part if part.op in RELATIONS and not part.free else None


def sides(formula: Term | None, witness: Point) -> tuple[str, str] | None:
    """Both sides at the witness, with enough digits to tell them apart."""
    part = None if formula is None else failing_part(formula, witness)
    if part is None:
        return None
    pairs = ((decimal(part.args[0], n), decimal(part.args[1], n)) for n in (DIGITS, 10, 16, 30, 60))
    first = next(pairs)
    if None in first:
        return None
    left, right = first if first[0] != first[1] else next((pair for pair in pairs if pair[0] != pair[1]), first)
    return (left, right) if left and right else None


def witness_rows(formula: Term | None, witness: Point | None, model: Model = ()) -> list[Row]:
    if witness is None:
        return []
    values = sides(formula, witness)
    there: Phrase = (f"The left side is {values[0]} and the right side is {values[1]}.",) if values else ()
    if not values and formula is not None and (term := _undefined(formula, witness)):
        there = (term, " is undefined.")
    return [row("Witness", point(witness, model), there)]


def _undefined(formula: Term, witness: Point) -> Term | None:
    """An operation that is plainly outside its domain at the witness."""
    numbers = Evaluator({})
    term = failing_part(formula, witness)
    while term and (inner := next((arg for arg in term.args if not numbers.value(arg).is_finite()), None)):
        term = inner
    if term is None or not term.args or term.op == "sum":
        return None
    first, last = numbers.value(term.args[0]), numbers.value(term.args[-1])
    outside = {
        "div": last == 0,
        "pow": (first == 0 and last < 0) or (first < 0 and not last.contains_integer()),
        **dict.fromkeys(("log", "log2", "gamma"), first <= 0),
        **dict.fromkeys(("sqrt", "factorial"), first < 0),
    }
    return term if outside.get(term.op) else None


_OUTCOMES = {
    "survives": "With this repair the conclusion survives as stated.",
    "changed": "With this repair the conclusion becomes ",
    "lost": "With this repair the conclusion no longer follows.",
    "unknown": "Whether the conclusion survives this repair is not decided.",
}


def repair_rows(repair: Repair | None, carried: bool) -> list[Row]:
    """`carried` says that there is a conclusion to carry the repair forward to."""
    if repair is None:
        return []
    condition: Phrase = () if repair.condition is None else (", provided that ", repair.condition)
    items = [Item((repair.formula, *condition), (f"proved; {repair.change}" if repair.change else "proved",))]
    if carried:
        items.append(Item((_OUTCOMES[repair.outcome], *([repair.conclusion] if repair.conclusion else ()))))
    if repair.constants:
        items.append(Item(("The repaired proof has ", *named_values(repair.constants))))
    return [Row("Repair", tuple(items))]


def open_rows(reason: str, open_goal: str) -> list[Row]:
    return [row("Reason", (sentence(reason),) if reason else ()), row("Left open", (open_goal,) if open_goal else ())]


def restrictions_row(restrictions: Iterable[Term]) -> Row:
    phrase = joined((formula,) for formula in restrictions)
    return Row("Also assumed", (Item(phrase, ("so that the assumptions are defined",)),) if phrase else ())
