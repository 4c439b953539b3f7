"""What a reader takes a line to say as well: a minimum is a lower bound, and a sum's gradient is a sum of gradients."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..context.lines import Rank
from ..structure.model import Kind
from .chance import outermost_measures
from .expressions import (
    AVERAGES,
    EXPECTATION,
    TRUE,
    Expr,
    all_of,
    free_letters,
    is_letter,
    letter,
    occurrences,
    outside_averages,
    relation,
    substituted,
    walk,
)
from .facts import Fact, argument_letters, index_letters
from .notation import Notation

SUPPOSED_EVENT = "the event that is supposed"
_SAMPLES = ("xi", "zeta", "z", "omega")
_PROJECTION = re.compile(r"(?:Pi|[pP]roj|P_cal)(?:_(.+))?")


def consequences(fact: Fact) -> Iterator[Fact]:
    if fact.body.kind != "relation":
        return
    left, right = fact.body.parts
    sign = fact.body.value
    if sign in ("<", "<=", "="):
        yield from _bounds(fact, left, right)
    if sign in (">", ">=", "="):
        yield from _bounds(fact, right, left)
    if (
        fact.defined
        and left.value.arity == 1
        and left.parts[-1] in fact.general
        and (gradient := _gradient(right, left.parts[-1]))
    ):
        yield fact._replace(body=relation("=", Expr("gradient", left.value, left.parts), gradient))


def _bounds(fact: Fact, small: Expr, large: Expr) -> Iterator[Fact]:
    """A bound above a maximum, or below a minimum, is one for each member."""
    for extreme, names in ((small, ("max", "sup")), (large, ("min", "inf"))):
        if extreme.kind == "over" and extreme.value in names and extreme.parts[0].kind != "over":
            body, variable, *conditions = extreme.parts
            rival = letter(variable.value.name + "#rival")
            member, within = (substituted(part, {variable: rival}) for part in (body, all_of(conditions)))
            bound = relation("<=", member, large) if extreme is small else relation("<=", small, member)
            yield fact._replace(body=bound, conditions=(*fact.conditions, within), general=(*fact.general, rival))


def _gradient(expr: Expr, point: Expr) -> Expr | None:
    """That of a linear combination of functions of the point. An expectation is left to the paper to state."""
    if expr.kind == "symbol":
        others = [part for at, part in enumerate(expr.parts) if at != expr.value.indices]
        is_at_point = expr.value.arity and expr.parts[expr.value.indices] == point
        return (
            Expr("gradient", expr.value, expr.parts)
            if is_at_point and point not in free_letters(all_of(others))
            else None
        )
    varying = [at for at, part in enumerate(expr.parts) if point in free_letters(part)]
    is_sum = expr.kind in ("+", "-") and len(varying) == 2
    is_scaled = len(varying) == 1 and (expr.kind in ("row", "dot") or (expr.kind, varying[0]) == ("/", 0))
    if not (is_sum or is_scaled or ((expr.kind, expr.value) == ("over", "sum") and varying == [0])):
        return None
    parts = [_gradient(part, point) if at in varying else part for at, part in enumerate(expr.parts)]
    return None if None in parts else expr.with_parts(tuple(filter(None, parts)))


def is_projection(expr: Expr) -> bool:
    return expr.kind == "symbol" and expr.value.arity == 1 and bool(_PROJECTION.fullmatch(expr.value.name))


def projections(facts: Iterable[Fact], goal: Expr) -> Iterator[Fact]:
    """Projecting onto a convex set brings a point no further from any point of the set."""
    facts = list(facts)
    members = [part.parts for fact in facts if not fact.general for part in walk(fact.body) if part.kind == "member"]
    seen = set()
    for fact in facts:
        for projected in filter(is_projection, occurrences(fact.body)):
            sets = projected.parts[:-1]
            if (projected.value, sets) in seen or not all(map(is_letter, sets)):
                continue
            seen.add((projected.value, sets))
            names = {whole.value.name for whole in sets} or {_PROJECTION.sub(r"\1", projected.value.name)}
            points = [point for point, whole in members if is_letter(whole) and whole.value.name in names]
            points += [part for part in occurrences(goal) if is_letter(part) and part.value.name.endswith("_star")]
            start = letter("y#start")
            for point in dict.fromkeys(points):
                after, before = (Expr("-", None, (end, point)) for end in (projected.with_parts((*sets, start)), start))
                body = relation("<=", Expr("norm", "2", (after,)), Expr("norm", "2", (before,)))
                line = fact.line._replace(why="a projection onto a convex set", foreign=True)
                yield Fact(body, (TRUE,), (start,), line, r"\|\Pi(y) - u\| \le \|y - u\|")


def smoothness(fact: Fact) -> tuple[Expr, Expr] | None:
    """The function and the constant, if the fact says that a gradient is Lipschitz."""
    if fact.body.kind != "relation" or fact.body.value != "<=":
        return None
    left, right = fact.body.parts
    if (
        left.kind != "norm"
        or left.value not in ("", "2")
        or left.parts[0].kind != "-"
        or right.kind not in ("row", "dot")
    ):
        return None
    first, second = left.parts[0].parts
    if len(right.parts) != 2 or first.kind != "gradient" or second.kind != "gradient" or first.value != second.value:
        return None
    x, y = first.parts[first.value.indices], second.parts[first.value.indices]
    constant, distance = right.parts
    is_general = x != y and {x, y} <= set(fact.general) and free_letters(constant).isdisjoint((x, y))
    distances = [Expr("norm", left.value, (Expr("-", None, pair),)) for pair in ((x, y), (y, x))]
    is_unconditional = all(part.kind in ("space", "member") for part in fact.conditions if {x, y} & free_letters(part))
    is_same = substituted(first, {x: y}) == second
    return (first, constant) if is_general and is_same and distance in distances and is_unconditional else None


def holding(definition: Fact, event: Expr) -> Iterator[Fact]:
    """What an event says, given that it holds."""
    name, meaning = definition.body.parts
    if not all(map(is_letter, name.parts)):
        return
    line = definition.line._replace(why=SUPPOSED_EVENT, rank=Rank.SUPPOSED)
    pending = [
        Fact(substituted(meaning, dict(zip(name.parts, event.parts, strict=True))), (), (), line, definition.latex)
    ]
    while pending:
        fact = pending.pop()
        if fact.body.kind == "and":
            pending += [fact._replace(body=part) for part in fact.body.parts]
        elif (fact.body.kind, fact.body.value) == ("over", "all"):
            body, variable, *conditions = fact.body.parts
            pending.append(
                fact._replace(body=body, conditions=(*fact.conditions, *conditions), general=(*fact.general, variable))
            )
        else:
            yield fact


def at_expectation(fact: Fact, goal: Expr, notation: Notation) -> Iterator[Fact]:
    """An assumption on the noise, in the link's own notation for the expectation over the latest sample.

    `E_xi[g(x, xi)]` is taken at the link's `xi_t`, and `E[g_t | F_t]` under its `E_t`, if the proof does not
    itself use the assumption's notation.
    """
    source, measures, wanted = fact.line.clause, outermost_measures(fact.body), outermost_measures(goal)
    is_assumed = (
        source.formula.block.kind in (Kind.ASSUMPTION, Kind.DEFINITION) or source in notation.argument.parts.hypotheses
    )
    if (
        not is_assumed
        or len(measures) != 1
        or len(wanted) != 1
        or measures == wanted
        or "integral" in (measures[0].value, wanted[0].value)
    ):
        return
    body = fact.body
    samples = [p for p in argument_letters(body) - set(outside_averages(body)) if p.value.letter in _SAMPLES]
    drawn = [p for p in occurrences(goal) if samples and p.parts and p.value.name == samples[0].value.name]
    if len(samples) == len(drawn) == 1:
        measure = (
            wanted[0]
            if wanted[0] != EXPECTATION
            else Expr("measure", "expectation", (Expr("taken over", None, (drawn[0],)),))
        )
        general = tuple(letter for letter in fact.general if letter != samples[0])
        body = substituted(_under(body, measure), {samples[0]: drawn[0]})
        points = [p.parts[p.value.indices] for p in occurrences(goal) if p.value.arity > 1 and drawn[0] in p.parts]
        for point in dict.fromkeys(points):
            values = dict.fromkeys(set(general) & argument_letters(body), point)
            if len(values) == 1 and drawn[0] not in occurrences(point):
                yield fact._replace(body=body, general=general).at(values)
    elif wanted[0] != EXPECTATION and not notation.uses(measures[0]):
        times = [part for part in index_letters(body) if part.value.name in ("k", "t")]
        own = [p for p in free_letters(wanted[0]) if p.value.name in ("k", "t")]
        if len(times) == len(own) == 1 and (times == own or times[0] in fact.general):
            moved = fact.at({times[0]: own[0]})
            yield moved._replace(body=_under(moved.body, wanted[0]))


def _under(expr: Expr, measure: Expr) -> Expr:
    if expr.kind in AVERAGES:
        return expr.with_parts((expr.parts[0], measure))
    return expr.with_parts(tuple(_under(part, measure) for part in expr.parts))
