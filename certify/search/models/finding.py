"""Trying sketches in turn: in each the claim is scalar, so the scalar search fills in the numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import cycle, islice

from flint import fmpq

from ...kernel.errors import Rejected
from ...kernel.logic.rules import Fact
from ...kernel.logic.theorem import Point, obligations_in
from ...kernel.models import Model
from ...kernel.models.folding import ZERO, every, fold, folded
from ...kernel.models.model import MAX_SIZE, signature
from ...kernel.scalar import check_witness, defined
from ...kernel.terms import (
    FALSE,
    INTEGER,
    SCALARS,
    TRUE,
    Claim,
    Term,
    body_at,
    conjuncts,
    make,
    number,
    substitute,
)
from ...numeric.budget import Budget, Meter, charge
from .. import refute
from ..logic.shapes import is_scalar
from .reading import INDEPENDENCE, Demands, symbol_name
from .sketches import CURVES, Plan, Sketch

Prover = Callable[[Term], Fact | None]  # of a closed formula about numbers
SAMPLES = (0, 1, -1, 3, -3, 20, -20)  # at which a hypothesis about all real numbers is asked for, before it is proved
ONE_SKETCH = 0.15  # seconds of scalar search
PATIENCE = 6  # sketches before a point is looked for at which the goal is undefined
STEP = 15  # microseconds charged for each step of unfolding
HALF, RARE = fmpq(1, 2), fmpq(1, 4)
_FOUR = (RARE * HALF, RARE * HALF, (1 - RARE) * HALF, (1 - RARE) * HALF)


def _plans(demands: Demands) -> Iterator[Plan]:
    """Simple models first. Each choice goes round by itself, so that early plans differ in many of them."""
    dimensions = ((2, 1, 2) if demands.has_matrices else (1, 2, 1, 2, 1, 3)) if demands.has_vectors else (1,)
    spaces: list[tuple[int, tuple[fmpq, ...], tuple[int, ...]]] = [(1, (fmpq(1),), (0,))]
    if demands.independent:
        spaces = [(2, (HALF, HALF), (0, 0)), (4, _FOUR, (0, 0, 1, 1)), (2, (), (0, 0))]
    elif demands.conditions:
        spaces = [(2, (HALF, HALF), (0, 0)), (2, (RARE, 1 - RARE), (0, 1)), (4, _FOUR, (0, 0, 1, 1))]
    elif demands.is_random:
        spaces = [(2, (HALF, HALF), (0, 0)), (2, (), (0, 0)), (2, (), (0, 0)), (3, (), (0, 0, 0)), (2, (), (0, 0))]
    forms = ["affine"]
    if demands.has_functions:
        centred = any(demands.centre(var) for var in demands.claim.variables)
        forms = ["centred" if centred else "affine", "quadratic", "corner", "centred", "sharp corner"]
        forms += ["exponential", "wave", "step"]
    choices = demands.choices(7)
    seeded = any(
        signature(var.sort)[1].name in ("bool", "integer") and var.sort.args for var in demands.claim.variables
    )
    seen: list[Plan] = []
    combined = zip(cycle(dimensions), cycle(spaces), cycle(choices), cycle(forms), strict=False)
    for seed, (dimension, (outcomes, weights, classes), indices, form) in enumerate(islice(combined, 60)):
        dimension = 1 if form in CURVES else dimension
        plan = Plan(dimension, outcomes, indices, form, weights, classes, seed if seeded else 0)
        if plan not in seen:
            seen.append(plan)
            yield plan


def _window(demands: Demands, plan: Plan) -> tuple[int, int]:
    """One more on each side than the indices that the claim names, so that the tails have values of their own."""
    probe = Sketch(demands, plan, (-MAX_SIZE, MAX_SIZE))
    for formula in (demands.claim.goal, *demands.assumptions):
        over_integers = formula.op == "forall" and formula.data[1] == INTEGER
        if not over_integers and symbol_name(formula) not in INDEPENDENCE:
            probe.unfolding.value(formula)
    used = []
    for var, table in probe.tables.items():
        sources = [sort for sort in signature(var.sort)[0] if sort == INTEGER or sort.name.startswith("'")]
        used += [k for key in table for k, sort in zip(key, sources, strict=True) if sort == INTEGER]
    if max(map(abs, used), default=MAX_SIZE) == MAX_SIZE:
        return 0, 3
    return min(used) - 1, max(used) + 1


def _sampled(formula: Term, true: bool = True) -> Term:
    """A formula without quantifiers that is likely to have this truth value where the given one has."""
    if not formula.quantified:
        return formula
    if formula.op == "not":
        return fold("not", _sampled(formula.args[0], not true))
    if formula.op in ("and", "or", "implies"):
        left, right = formula.args
        return fold(formula.op, _sampled(left, true != (formula.op == "implies")), _sampled(right, true))
    if formula.op == "forall" and true:
        return every(_sampled(folded(body_at(formula, number(x)))) for x in SAMPLES)
    return FALSE if true else TRUE


def _solved(formulas: Sequence[Term]) -> tuple[list[Term], dict[Term, Term]]:
    """The formulas less the equations that give an unknown outright, and the values that these give."""
    values: dict[Term, Term] = {}
    rest = []
    for formula in formulas:
        formula = substitute(formula, values) if values.keys() & formula.free else formula
        sides = (formula.args, formula.args[::-1]) if formula.op == "eq" else ()
        solved = [(a, b) for a, b in sides if a.op == "var" and a not in b.free and a.sort != INTEGER]
        if solved and defined(solved[0][1]) is TRUE:
            values = {var: substitute(value, dict(solved[:1])) for var, value in values.items()} | dict(solved[:1])
        else:
            rest.append(formula)
    return [substitute(formula, values) for formula in rest], values


def _numbers(sketch: Sketch, seconds: float, undefined: bool) -> dict[Term, Term] | None:
    """Values for the sketch's unknowns at which the claim seems to fail: by being false, or else `undefined`."""
    demands, unfolding = sketch.demands, sketch.unfolding
    goal, exists = (unfolding.value(formula) for formula in (demands.claim.goal, defined(demands.claim.goal)))
    goal, exists = (exists, TRUE) if undefined else (goal, exists)
    wanted = [f for f in demands.assumptions if symbol_name(f) not in INDEPENDENCE]  # the sketch sees to those
    holding = [unfolding.value(make("and", defined(formula), formula)) for formula in wanted]
    holding += [exists, *unfolding.provisos]
    charge(STEP * unfolding.steps)
    parts = dict.fromkeys(part for formula in holding for part in conjuncts(_sampled(formula)))
    if FALSE in parts or (goal := _sampled(goal, False)) is TRUE or not all(map(is_scalar, (*parts, goal))):
        return None
    assumptions, values = _solved([part for part in parts if part is not TRUE])
    found = refute(Claim(tuple(assumptions), substitute(goal, values)), Budget(seconds)).witness
    if found is None:
        return None
    found = dict.fromkeys(sketch.unknowns, ZERO) | found
    return found | {var: substitute(value, found) for var, value in values.items()}


def _filled(sketch: Sketch, numbers: Mapping[Term, Term]) -> Point:
    values, tables = dict(sketch.numbers), {}
    for var, table in sketch.tables.items():
        rows = {key: tuple(_shortened(folded(substitute(x, numbers))) for x in row) for key, row in table.items()}
        if var.sort in SCALARS:
            values[var] = rows[()][0] if rows else ZERO
        else:
            tables[var] = {key: row for key, row in rows.items() if set(row) != {ZERO}}
    model = sketch.model
    return Point(values, (), Model(model.dimension, model.outcomes, model.window, tables, model.definitions))


def _shortened(coordinate: Term) -> Term:
    """A function that ignores its arguments, as its value."""
    body = coordinate
    while body.op == "fun":
        body = body.args[0]
    return coordinate if body.loose else body


def confirmed(point: Point, claim: Claim, prover: Prover) -> Point | None:
    """The point with the proofs that it needs, if the claim fails there."""
    assert point.model is not None
    needed = obligations_in(point.model, point.values, claim)
    facts, open_ = [], []
    for formula in needed:
        try:
            check_witness(Claim((formula,), FALSE), {})
        except Rejected:
            if is_scalar(formula):
                return None
            open_.append(formula)
    for formula in open_:
        if not (fact := prover(formula)):
            return None
        facts.append(fact)
    return point._replace(facts=tuple(facts))


def find_model(claim: Claim, seconds: float, prover: Prover) -> Point | None:
    """A small model in which the assumptions hold and the goal does not. With the goal `false`, an example."""
    meter, demands = Meter(Budget(seconds)), Demands(claim)
    plans = [(plan, False) for plan in _plans(demands)]
    if defined(claim.goal) is not TRUE:  # a point at which it is false says more than one at which it is undefined
        plans[PATIENCE:PATIENCE] = [(plan, True) for plan, _ in plans[:2]]
    for plan, undefined in plans:
        if meter.exhausted:
            break
        with suppress(Rejected):
            sketch = Sketch(demands, plan, _window(demands, plan))
            numbers = _numbers(sketch, min(ONE_SKETCH, meter.seconds_left), undefined)
            if numbers is not None and (point := confirmed(_filled(sketch, numbers), claim, prover)):
                return point
    return None
