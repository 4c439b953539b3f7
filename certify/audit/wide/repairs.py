"""Proved repairs of a false claim beyond scalars: another formula that is one slip away, or a side condition."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from ...algebra.building import ONE, ZERO, term, times, with_argument
from ...kernel.errors import Rejected
from ...kernel.logic.functions import applied
from ...kernel.sorts import MAT
from ...kernel.terms import (
    BINDERS,
    BOOL,
    INTEGER,
    RELATIONS,
    SCALARS,
    Claim,
    Term,
    arguments_at,
    conjunction,
    make,
    variable,
)
from ...language.meanings import binder, parameter_sorts
from ...language.presentation import readable
from ...numeric.budget import Budget, Meter, charge
from ...search.methods.lemmas import call
from ...search.variants import REVERSED, existence, variants
from ..constants.effort import Effort
from ..constants.landscape import Problem
from ..repairs.claims import STRICT
from ..repairs.edits import SIGNS, WEAKER, Edit, Fault, K, coefficients
from .cases import Screen, Table, screen
from .edges import edge, guesses
from .proving import Bench

MOST_PROVED = 8  # changed formulas that hold in all the cases tried, and for which a proof is looked for
MOST_RETUNED = 2  # numbers of the formula for which another value is worked out
LOOSE = 0.9  # the room from which a change only makes the claim trivial
LEFT_SIDE = 0.03  # the room that a change there counts for: that side is usually copied from the line above
VARIANT = 150  # microseconds charged for making one
BOUNDS = (("ge", ZERO), ("gt", ZERO), ("ge", ONE), ("gt", ONE), ("le", ONE), ("lt", ONE))

Change = Callable[[Term], Term]


def _inside(formula: Term) -> tuple[Term, Change]:
    """The relation under a formula's quantifiers and conditions, and the way to put another in its place."""
    first = formula.args[0] if formula.op == "and" else None  # such as that a matrix is invertible, or symmetric
    has_proviso = first is not None and (first.op == "apply" or (first.op == "eq" and first.args[0].sort == MAT))
    if formula.op not in ("forall", "implies") and not has_proviso:
        return formula, lambda new: new
    relation, put = _inside(formula.args[-1])
    return relation, lambda new: make(formula.op, *formula.args[:-1], put(new), data=formula.data)


def _difference(old: Term, new: Term) -> tuple[Term, Term]:
    """The smallest parts in which two formulas differ, of those that can be shown by themselves."""
    found = old, new
    while old.op == new.op and old.data == new.data:
        sides = old.args, new.args
        if old.op in BINDERS:
            var = variable(old.name, old.data[1])
            sides = tuple(arguments_at(old, var)), tuple(arguments_at(new, var))
        changed = [(a, b) for a, b in zip(*sides, strict=True) if a.plain is not b.plain]
        if len(changed) != 1:
            break
        old, new = changed[0]
        found = (old, new) if old.sort.name != "->" else found
    return found


def _described(old: Term, new: Term) -> str:
    before, after = _difference(old, new)
    if before.sort == BOOL:
        return f"{SIGNS[before.op]} becomes {SIGNS[after.op]}"
    if after.op in ("mul", "div") and before in after.args[: 1 + (after.op == "mul")]:
        factor = after.args[1] if after.args[0] is before else after.args[0]
        return f"{readable(before)} is {'multiplied' if after.op == 'mul' else 'divided'} by {readable(factor)}"
    return f"{readable(before)} becomes {readable(after)}"


def _retuned(fault: Fault, facts: tuple[Term, ...], bench: Bench) -> Iterator[tuple[Term, str]]:
    """A number, or a factor of the right side, at the value from which the claim seems to hold."""
    relation, put = _inside(fault.written)
    if relation.op not in REVERSED or relation.args[1].sort not in SCALARS:
        return
    places = [
        (old, change, f"{readable(old)} becomes")
        for old, change in coefficients(relation)
        if change(K).args[0] is relation.args[0]
    ]
    places = places[:MOST_RETUNED]
    places.append(
        (ONE, lambda k: with_argument(relation, 1, times(k, relation.args[1])), "the right side is multiplied by")
    )
    for old, change, words in places:
        for sign in (1, -1):
            with suppress(Rejected), bench.effort.meter.share(0.15):
                found = edge(Problem(Claim(facts, fault.expand(put(change(K)))), K, sign), bench, old)
                if found and found.is_last and abs(found.height) > 0 and not (sign * found.height * old.data) < 0:
                    for new in islice(guesses(found, sign), 4):
                        yield put(change(new)), f"{words} {readable(new)}"
                    break


def _is_negation(new: Term, old: Term) -> bool:
    return new.op == "mul" and new.args == (term(-1), old)


def _formulas(fault: Fault, facts: tuple[Term, ...], cases: Screen, effort: Effort) -> Iterator[tuple[Term, str]]:
    relation, put = _inside(fault.written)
    for op in (*WEAKER.get(relation.op, ()), *filter(None, [REVERSED.get(relation.op)])):
        with suppress(Rejected):
            yield put(make(op, *relation.args)), ""
    meter = Meter(Budget(effort.share(0.25)))
    for formula in map(put, variants(relation, facts)):
        charge(VARIANT)
        if meter.exhausted:
            break
        left, right = _inside(formula)[0].args
        if relation.op != "eq" and any(map(_is_negation, (left, right), relation.args)):
            continue
        # Any claim that compares two like terms is one change away from comparing a term with itself.
        if left.plain is not right.plain and not (fault.linked and left is not relation.args[0]):
            yield formula, ""
    value = cases.in_closed_form(relation.args[0]) if isinstance(cases, Table) and relation.op == "eq" else None
    if value is not None and value is not relation.args[0]:
        yield put(with_argument(relation, 1, value)), f"the right side becomes {readable(value)}"


def _conditions(goal: Term) -> Iterator[Term]:
    """What a paper often forgets: a sign, a range or a symmetry."""
    for op, bound in BOUNDS:
        for var in Claim((), goal).variables:
            sorts, result = parameter_sorts(var)
            if result in SCALARS and (not sorts or bound is ZERO):
                points = [variable(f"{'i' if sort == INTEGER else 'w'}#{at}", sort) for at, sort in enumerate(sorts)]
                formula = make(op, applied(var, *points), bound)
                for point in reversed(points):
                    formula = binder("forall", point, formula)
                yield formula
    yield from (make("eq", call("transpose", var), var) for var in Claim((), goal).variables if var.sort == MAT)


def _changed(fault: Fault, facts: tuple[Term, ...], bench: Bench, only_numbers: bool) -> Iterator[Edit]:
    """Of the changes that hold in the cases tried, the tightest is likeliest to be what was meant."""
    screens, rooms = [screen(Claim(facts, fault.goal), bench)], dict[Term, tuple[float, str]]()
    others = () if only_numbers else _formulas(fault, facts, screens[0], bench.effort)
    for formula, words in chain(others, _retuned(fault, facts, bench)):
        with suppress(Rejected):
            if (
                formula not in rooms
                and (room := screens[0].room(fault.expand(formula))) is not None
                and 0 <= room < LOOSE
            ):
                is_copied = _inside(formula)[0].args[0] is _inside(fault.written)[0].args[0]
                rooms[formula] = round(room, 2) + (0 if is_copied else LEFT_SIDE), words
    tried = 0
    for formula in sorted(rooms, key=lambda formula: rooms[formula][0]):
        goal = fault.expand(formula)
        if tried == MOST_PROVED or bench.effort.spent:
            return
        if any((cases.room(goal) or 0) < 0 for cases in screens[1:]):
            continue
        needed = [part for part in existence(goal) if part not in (*facts, *existence(fault.goal))]
        claim = Claim((*facts, *needed), goal)
        if not isinstance(screens[0], Table) and (finder := bench.finder(claim)).seems_to_fail(
            bench.effort.share(0.02)
        ):
            screens.append(finder)
            continue
        tried += 1
        if bench.proof(claim) and (not needed or bench.example(claim)):
            room, words = rooms[formula]
            yield Edit(
                room, formula, words or _described(fault.written, formula), conjunction(*needed) if needed else None
            )


def _restricted(fault: Fault, facts: tuple[Term, ...], bench: Bench) -> Iterator[Edit]:
    """A condition that leaves no case, or only an end of a range, repairs nothing."""
    for condition in _conditions(fault.goal):
        if bench.effort.spent:
            return
        claim = Claim((*facts, condition), fault.goal)
        if condition not in facts and (screen(claim, bench).room(claim.goal) or 0) >= 0 and bench.proof(claim, 0.08):
            roomy = make(STRICT[condition.op], *condition.args) if condition.op in STRICT else condition
            if bench.example(claim._replace(assumptions=(*facts, roomy))):
                yield Edit(1, fault.written, "", condition)
                return


def repairs(
    fault: Fault, facts: Sequence[Term], seconds: float, editable: bool = True, only_numbers: bool = False
) -> Iterator[Edit]:
    """Proved repairs: changes to the formula, if it is `editable`, and then a side condition."""
    if editable and _inside(fault.written)[0].op in RELATIONS:
        yield from _changed(fault, tuple(facts), Bench(Effort(seconds)), only_numbers)
    if not only_numbers:
        yield from _restricted(fault, tuple(facts), Bench(Effort(seconds / 2)))
