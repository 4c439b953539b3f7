"""Trying sketches in turn: in each the claim is scalar, so the scalar search fills in the numbers."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import cycle, islice

from flint import fmpq

from ...kernel.errors import Rejected, require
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
    subterms,
)
from ...numeric.budget import Budget, Meter, charge
from .. import refute
from ..logic.shapes import is_scalar
from .reading import INDEPENDENCE, Demands, symbol_name
from .sketches import CURVES, Plan, Sketch
from .swarm import Swarm

Prover = Callable[[Term], Fact | None]  # of a closed formula about numbers
SAMPLES = (0, 1, -1, 3, -3, 20, -20)  # at which a hypothesis about all real numbers is asked for, before it is proved
ONE_SKETCH = 0.15  # seconds of scalar search
PATIENCE = 6  # sketches before a point is looked for at which the goal is undefined
ENOUGH = 30  # points
SMALL = 400  # subterms of a sketch that the scalar search is given
SKETCH = 500  # microseconds charged for each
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


def _window(demands: Demands, plan: Plan, steps: int) -> tuple[int, int]:
    """One more on each side than the indices that the claim names, so that the tails have values of their own."""
    probe = Sketch(demands, plan, (-MAX_SIZE, MAX_SIZE))
    for formula in (demands.claim.goal, *demands.assumptions):
        over_integers = formula.op == "forall" and formula.data[1] == INTEGER
        if not over_integers and probe.unfolding.steps < steps / 4 and symbol_name(formula) not in INDEPENDENCE:
            with suppress(Rejected):
                probe.unfolding.value(formula)
    charge(STEP * probe.unfolding.steps)
    used = []
    for var, table in probe.tables.items():
        sources = [sort for sort in signature(var.sort)[0] if sort == INTEGER or sort.name.startswith("'")]
        used += [k for key in table for k, sort in zip(key, sources, strict=True) if sort == INTEGER]
    if max(map(abs, used), default=MAX_SIZE) == MAX_SIZE:
        return 0, 3
    return min(used) - 1, max(used) + 1


def _sampled(formula: Term, true: bool = True, count: int = len(SAMPLES)) -> Term:
    """A formula without quantifiers that is likely to have this truth value where the given one has.

    A quantifier takes `count` samples, and those inside it fewer and fewer.
    """
    if not formula.quantified:
        return formula
    if formula.op == "not":
        return fold("not", _sampled(formula.args[0], not true, count))
    if formula.op in ("and", "or", "implies"):
        left, right = formula.args
        return fold(formula.op, _sampled(left, true != (formula.op == "implies"), count), _sampled(right, true, count))
    if formula.op == "forall" and true and count > 1 and (size := len(subterms(formula))) < SMALL:
        charge(STEP * count * size)
        return every(_sampled(folded(body_at(formula, number(x))), true, count // 2) for x in SAMPLES[:count])
    return FALSE if true else TRUE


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


class _Trial:
    """The claim in one sketch. An `optional` assumption that the sketch cannot express is left out."""

    def __init__(self, demands: Demands, plan: Plan, undefined: bool, optional: Collection[Term], steps: int) -> None:
        self.sketch, self.steps = Sketch(demands, plan, _window(demands, plan, steps)), steps
        unfolding, goal = self.sketch.unfolding, demands.claim.goal
        # With `undefined`, the point that is wanted is one at which the goal is not defined.
        holding = [] if undefined else [unfolding.value(defined(goal))]
        self.goal = _sampled(unfolding.value(defined(goal) if undefined else goal), False)
        kept = []
        for assumption in demands.claim.assumptions:
            if (unfolded := self._unfolded(assumption)) is not FALSE or assumption not in optional:
                kept.append(assumption)
                holding.append(unfolded)
        charge(STEP * unfolding.steps)
        self.claim = Claim(tuple(kept), goal)
        parts = (part for formula in (*holding, *unfolding.provisos) for part in conjuncts(_sampled(formula)))
        self.assumptions = [part for part in dict.fromkeys(parts) if part is not TRUE]
        require(FALSE not in self.assumptions and self.goal is not TRUE, "the claim cannot fail in this sketch")
        self.swarm: Swarm | None = None

    def _unfolded(self, assumption: Term) -> Term:
        wanted = [part for part in conjuncts(assumption) if symbol_name(part) not in INDEPENDENCE]  # the sketch's care
        with suppress(Rejected):
            require(self.sketch.unfolding.steps < self.steps, "the sketch has grown too large")
            found = _sampled(every(self.sketch.unfolding.value(make("and", defined(f), f)) for f in wanted))
            return found if is_scalar(found) else FALSE
        return FALSE

    def by_swarm(self, exact: bool = True) -> dict[Term, Term] | None:
        require(len(subterms(self.goal, *self.assumptions)) < self.steps, "the sketch has grown too large")
        self.swarm = Swarm(self.assumptions, self.sketch.unknowns, self.sketch.plan.seed)
        return self.swarm.failure(self.goal, exact)

    def by_scalar_search(self, seconds: float) -> dict[Term, Term] | None:
        """This solves equations that are not affine, and finds failures that are narrow or far out."""
        if len(subterms(self.goal, *self.assumptions)) > SMALL or not is_scalar(self.goal):
            return None
        found = refute(Claim(tuple(self.assumptions), self.goal), Budget(seconds)).witness
        charge(seconds * 1e6 / 4)
        return None if found is None else dict.fromkeys(self.sketch.unknowns, ZERO) | found


class Finder:
    """The search for a model of one claim. `claim` is then what it refutes: `optional` parts may be gone."""

    def __init__(self, claim: Claim, prover: Prover, optional: Collection[Term] = (), steps: int = 50_000) -> None:
        """An assumption is not put into a sketch that has taken more than `steps` to unfold."""
        self.claim, self.prover, self.optional, self.steps = claim, prover, optional, steps
        self.demands = Demands(claim)
        self.trials: list[_Trial] = []
        self._untried = self._schedule()

    def _schedule(self) -> Iterator[tuple[Plan, bool]]:
        """Each plan, with whether the goal is to be undefined in it. That says less, so it waits."""
        may_be_undefined = not {TRUE, *self.claim.assumptions}.issuperset(conjuncts(defined(self.claim.goal)))
        for position, plan in enumerate(_plans(self.demands)):
            yield plan, False
            if may_be_undefined and position == PATIENCE:
                yield from ((first, True) for first in islice(_plans(self.demands), 2))
                may_be_undefined = False
        if may_be_undefined:
            yield from ((first, True) for first in islice(_plans(self.demands), 2))

    def _trials(self, meter: Meter, schedule: Iterator[tuple[Plan, bool]]) -> Iterator[_Trial]:
        while not meter.exhausted and (entry := next(schedule, None)):
            charge(SKETCH + STEP * len(self.demands.terms))
            with suppress(Rejected):
                self.trials.append(_Trial(self.demands, *entry, self.optional, self.steps))
                yield self.trials[-1]

    def _point(self, trial: _Trial, numbers: Callable[[], dict[Term, Term] | None]) -> Point | None:
        with suppress(Rejected):
            if (found := numbers()) is not None and (
                point := confirmed(_filled(trial.sketch, found), trial.claim, self.prover)
            ):
                self.claim = trial.claim
                return point
        return None

    def find(self, seconds: float, thorough: bool = True) -> Point | None:
        """A model in which the assumptions hold and the goal does not. With the goal `false`, an example."""
        meter = Meter(Budget(seconds))
        with meter.share(0.2 if thorough else 1):
            for trial in self._trials(meter, self._untried):
                if point := self._point(trial, trial.by_swarm):
                    return point
        if not thorough:
            return None
        for trial in self._trials(meter, self._schedule()):
            if point := self._point(trial, partial(trial.by_scalar_search, min(ONE_SKETCH, meter.seconds_left))):
                return point
        return None

    def seems_to_fail(self, seconds: float) -> bool:
        """As `find`, but quickly and without the kernel's word. A later call goes on from where this one stops."""
        for trial in self._trials(Meter(Budget(seconds)), self._untried):
            with suppress(Rejected):
                if trial.by_swarm(exact=False) is not None:
                    return True
        return False

    @property
    def left_out(self) -> set[Term]:
        """The optional assumptions that the latest sketch could not express."""
        return set(self.optional).difference(self.trials[-1].claim.assumptions if self.trials else ())

    @property
    def is_met(self) -> bool:
        """Whether the search has seen points that meet the assumptions, so that finding no failure means something."""
        return any(trial.swarm and trial.swarm.feasible_count >= ENOUGH for trial in self.trials)

    def room(self, goal: Term) -> float | None:
        """`Swarm.room` for another goal in the same variables, over the sketches that were tried. It is only a hint."""
        found = []
        for trial in self.trials:
            with suppress(Rejected):
                steps = trial.sketch.unfolding.steps
                unfolded = _sampled(trial.sketch.unfolding.value(goal), False)
                charge(STEP * (trial.sketch.unfolding.steps - steps))
                if trial.swarm and (room := trial.swarm.room(unfolded)) is not None:
                    if room < -0.5:
                        return room
                    found.append(max(room, 0.0))
        return max(found, default=None)
