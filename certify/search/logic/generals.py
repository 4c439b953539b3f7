"""General facts and lemmas, taken apart so that the instances which bear on a goal can be found."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ...kernel.logic import rules
from ...kernel.logic.functions import at_spaces, sort_at, spine
from ...kernel.logic.rules import Fact
from ...kernel.terms import (
    BINDERS,
    INTEGER,
    RELATIONS,
    Sort,
    Term,
    body_at,
    conjuncts,
    fits,
    make,
    number,
    subterms,
    variable,
)
from ...language.meanings import unknowns_in
from .matching import Clue, Guess, guesses, is_unknown, unknown, unknown_names
from .shapes import atoms, head, leanings

GOAL_BONUS = 6  # for matching the goal, and not just a fact
RECENT = 40  # facts that are matched with a hypothesis


class Shape(NamedTuple):
    """`forall x: H => forall y: ... => conclusion`, or `exists x, y: conclusion`, with unknowns for x and y."""

    variables: tuple[Term, ...]
    names: tuple[str, ...]
    hypotheses: tuple[Term, ...]
    conclusion: Term
    sort_variables: tuple[str, ...]


@lru_cache(maxsize=2000)
def shape_of(formula: Term, is_lemma: bool = False, binder: str = "forall") -> Shape:
    sorts = [t.data[1] for t in subterms(formula) if t.op in BINDERS or t.op == "symbol"] if is_lemma else []
    open_sorts = sorted(set[str]().union(*map(unknowns_in, sorts)))
    formula = at_spaces(formula, {name: Sort(name + "?") for name in open_sorts})  # apart from those of the goal
    variables, names, hypotheses = list[Term](), [], []
    while formula.op == binder or (formula.op == "implies" and binder == "forall"):
        if formula.op == binder:
            names.append(formula.name)
            variables.append(unknown(len(variables), formula.data[1]))
            formula = body_at(formula, variables[-1])
        else:
            hypotheses += conjuncts(formula.args[0])
            formula = formula.args[1]
    return Shape(tuple(variables), tuple(names), tuple(hypotheses), formula, tuple(open_sorts))


class General(NamedTuple):
    """A lemma's statement or a fact, with what is already known of the instance that is wanted."""

    name: str
    formula: Term
    fact: Fact | None = None  # None for a lemma
    start: Guess = Guess()
    named: bool = True  # by the user, and not merely part of what a named one concludes

    @property
    def shape(self) -> Shape:
        return shape_of(self.formula, self.fact is None)

    @property
    def given(self) -> bool:
        return self.determined(self.start)

    def determined(self, guess: Guess) -> bool:
        shape = self.shape
        return len(guess.values) == len(shape.variables) and all(s + "?" in guess.spaces for s in shape.sort_variables)

    def as_fact(self, guess: Guess) -> Fact:
        spaces = {name: guess.spaces[name + "?"] for name in self.shape.sort_variables}
        return self.fact or rules.lemma(self.formula, spaces)


class Pool:
    """The terms at hand, by the function that they apply. Those of the goal have a bonus."""

    def __init__(self, goal: Term, near: Iterable[Term] = (), others: Iterable[Term] = ()) -> None:
        self.goal = goal
        self.bonus: dict[Term, int] = {}
        self.by_head: dict[str, list[tuple[Term, int]]] = {}
        for formulas, bonus in (([goal], GOAL_BONUS), (near, GOAL_BONUS // 2), (others, 0)):
            self.add(formulas, bonus)

    def add(self, formulas: Iterable[Term], bonus: int) -> None:
        for atom in (atom for formula in formulas for atom in atoms(formula)):
            if atom.plain not in self.bonus:
                self.bonus[atom.plain] = bonus
                self.by_head.setdefault(head(atom), []).append((atom, bonus))

    def targets(self, pattern: Term, closed: bool = False) -> list[tuple[Term, int]]:
        if is_unknown(spine(pattern)[0]):
            return [(t, bonus) for group in self.by_head.values() for t, bonus in group if not t.loose][:RECENT]
        return [(t, bonus) for t, bonus in self.by_head.get(head(pattern), ()) if not (closed and t.loose)]


def _patterns(formulas: Iterable[Term], closed: bool) -> list[Term]:
    found = [atom for formula in formulas for atom in atoms(formula) if unknown_names(atom)]
    return [atom for atom in dict.fromkeys(found) if not (closed and atom.loose)]


def _rigid_first(patterns: Iterable[Term]) -> list[Term]:
    return sorted(patterns, key=lambda pattern: (is_unknown(spine(pattern)[0]), bool(pattern.loose)))


def _completed(shape: Shape, guess: Guess, variables: Sequence[Term]) -> Guess:
    """Give each variable that no match has reached its namesake, or else the only variable at hand of its sort."""
    values = dict(guess.values)
    for var, name in zip(shape.variables, shape.names, strict=True):
        fitting = [v for v in variables if fits(v.sort, sort_at(var.sort, guess.spaces))]
        choices = [v for v in fitting if v.name.rstrip("'") == name] or fitting * (len(fitting) == 1)
        if var.name not in values and choices:
            values[var.name] = choices[0]
    return guess._replace(values=values)


def _arbitrary(shape: Shape, guess: Guess) -> Guess:
    """Give any value to the variables on which neither a hypothesis nor the part that was matched depends."""
    parts = [part for part in conjuncts(shape.conclusion) if unknown_names(part) <= guess.values.keys()]
    if not parts or not all(unknown_names(hypothesis) <= guess.values.keys() for hypothesis in shape.hypotheses):
        return guess
    pairs = zip(shape.variables, shape.names, strict=True)
    values = {var.name: variable(f"any_{name}", sort_at(var.sort, guess.spaces)) for var, name in pairs}
    return guess._replace(values=values | dict(guess.values))


def _variables_of(formulas: Iterable[Term]) -> list[Term]:
    return list(dict.fromkeys(var for formula in formulas for var in sorted(formula.free, key=lambda v: v.data)))


def _clues(shape: Shape, pool: Pool, facts: Sequence[Term], wanted: Sequence[Term]) -> list[Clue]:
    known = [(fact, 0) for fact in facts[:RECENT]]
    goals = [(part, GOAL_BONUS) for part in conjuncts(pool.goal)]
    concluded = _rigid_first(_patterns([shape.conclusion], closed=False))
    clues = [Clue(pattern, pool.targets(pattern)) for pattern in concluded if not is_unknown(spine(pattern)[0])]
    clues += [Clue(part, goals) for part in conjuncts(shape.conclusion) if not wanted]
    clues += [Clue(part, known) for part in sorted(wanted or shape.hypotheses, key=lambda part: -part.depth)]
    clues += [Clue(pattern, pool.targets(pattern)) for pattern in _rigid_first(_patterns(shape.hypotheses, False))]
    return clues + [Clue(pattern, pool.targets(pattern)) for pattern in concluded if is_unknown(spine(pattern)[0])]


def asked_instances(general: General, pool: Pool, facts: Sequence[Term], count: int) -> list[Guess]:
    """The likeliest instances of a fact or lemma that a `by` names, from every kind of clue."""
    shape = general.shape
    found = guesses(_clues(shape, pool, facts, ()), general.start, 16)
    complete = [guess for guess in found if general.determined(guess)]
    if not complete:
        variables = _variables_of([pool.goal, *facts[:RECENT]])
        complete = [_completed(shape, guess, _variables_of([pool.goal])) for guess in found[:2]]
        complete = [_arbitrary(shape, _completed(shape, guess, variables)) for guess in complete]
        complete = [guess for guess in complete if general.determined(guess)]
    return [guess for guess in complete if 2 * guess.score >= complete[0].score or guess is complete[0]][:count]


def fact_instances(general: General, pool: Pool, count: int) -> list[Guess]:
    """The instances of a proof's own general fact that speak of a term near the goal."""
    shape = general.shape
    if not shape.variables:
        near = any(pool.bonus.get(atom.plain) for atom in atoms(shape.conclusion)) or not atoms(shape.conclusion)
        return [general.start] * near
    patterns = _patterns([shape.conclusion], closed=True)
    if len(set[str]().union(*map(unknown_names, patterns))) < len(shape.variables):
        patterns += _patterns(shape.hypotheses, closed=True)
    clues = [Clue(pattern, pool.targets(pattern, closed=True)) for pattern in _rigid_first(patterns)]
    if shape.conclusion.quantified or not clues:
        clues += [Clue(part, [(pool.goal, GOAL_BONUS)]) for part in conjuncts(shape.conclusion)]
    found = guesses(clues, general.start, 4 * count)
    if not patterns:
        found = [_completed(shape, guess, _variables_of([pool.goal])) for guess in found[:2]]
    return list(islice((guess for guess in found if general.determined(guess)), count))


@lru_cache(maxsize=2000)
def _triggers(shape: Shape, eager: bool) -> list[list[Term]]:
    """Sets of terms of the conclusion, any one of which calls for the instance: as few as give every variable.

    An instance that would bring in several terms of another kind, as Cauchy-Schwarz brings in norms, waits for them
    to be there already, unless the search is `eager`.
    """
    patterns = [p for p in _patterns([shape.conclusion], closed=True) if not is_unknown(spine(p)[0])]
    patterns = [p for p in patterns if p.op in ("apply", "sum")]
    outermost = [p for p in patterns if not any(p in atoms(other)[1:] for other in patterns)]
    wanted = set[str]().union(*map(unknown_names, outermost))
    single = [p for p in outermost if unknown_names(p) == wanted]
    single = [p for p in single if eager or sum(head(other) != head(p) for other in outermost) < 2]
    constants = [[p] for p in atoms(shape.conclusion)[:1] if not shape.variables]
    return [[pattern] for pattern in single] or [outermost] * bool(outermost) or constants


def routine_instances(general: General, pool: Pool, count: int, eager: bool = False) -> list[Guess]:
    """The instances of a routine lemma whose terms are near the goal."""
    shape, found = general.shape, []
    for trigger in _triggers(shape, eager):
        targets = [[t for t in pool.targets(p, closed=True) if t[1] or len(trigger) > 1] for p in trigger]
        if all(targets):
            clues = [Clue(pattern, terms, needed=True) for pattern, terms in zip(trigger, targets, strict=True)]
            if len(set[str]().union(*map(unknown_names, trigger))) < len(shape.variables):
                clues.append(Clue(shape.conclusion, [(pool.goal, GOAL_BONUS)], needed=True))
            found += guesses(clues, general.start, 3 * count, lenient=False)
    ranked = sorted((guess for guess in found if general.determined(guess)), key=lambda guess: -guess.score)
    if any(hypothesis.quantified for hypothesis in shape.hypotheses):
        ranked = [guess for guess in ranked if _helps(guess.put(shape.conclusion), pool.goal)]
    return ranked[:count]


def consequences(general: General, facts: Sequence[Term], count: int) -> list[Guess]:
    """The instances of a lemma whose general hypotheses are among the facts, as in summing a bound term by term."""
    hypotheses = [hypothesis for hypothesis in general.shape.hypotheses if hypothesis.quantified]
    clues = [Clue(hypothesis, [(fact, 0) for fact in facts], needed=True) for hypothesis in hypotheses]
    found = guesses(clues, general.start, count, lenient=False) if clues else []
    return [guess for guess in found if general.determined(guess)]


def _helps(formula: Term, goal: Term) -> bool:
    """Whether a comparison bounds a term of the goal from the side that the goal needs, by another term."""
    wanted = leanings(goal)
    comparisons = [
        part
        for part in conjuncts(formula)
        if part.op in RELATIONS and len(atoms(part.args[0])) > 0 and atoms(part.args[1])
    ]
    if any(part.args[0].plain is part.args[1].plain for part in comparisons):
        return False
    return not (comparisons or formula.op in RELATIONS) or any(
        wanted & leanings(part) for part in comparisons or [formula]
    )


def witnesses(goal: Term, pool: Pool, facts: Sequence[Term], fresh: Sequence[Term], count: int) -> list[list[Term]]:
    """Values worth trying for a goal's leading `exists`. `fresh` names what the facts say exists."""
    shape = shape_of(goal, binder="exists")
    wanted, found = conjuncts(shape.conclusion), list[list[Term]]()
    in_order, rest = [], list(fresh)
    for var in shape.variables:
        if (choice := next((v for v in rest if fits(v.sort, var.sort)), None)) is not None:
            in_order.append(choice)
            rest.remove(choice)
    found.append(in_order)
    options = guesses(_clues(shape, pool, facts, wanted), Guess(), 12)
    for guess in [*options[:count], Guess()]:
        for solved in _solved(shape, guess, wanted):
            values = _completed(shape, solved, [*fresh, *_variables_of([goal, *facts[:RECENT]])]).values
            found.append([values[var.name] for var in shape.variables if var.name in values])
    unique = dict.fromkeys(tuple(values) for values in found if len(values) == len(shape.variables))
    return [list(values) for values in unique][: 2 * count]


def _solved(shape: Shape, guess: Guess, wanted: Sequence[Term]) -> list[Guess]:
    """Ways to give the numbers still unknown the value of an equation or a bound on them."""
    for var in shape.variables:
        options = []
        for part in sorted((guess.put(part) for part in wanted if part.op in RELATIONS), key=lambda p: p.op != "eq"):
            if (
                var.name not in guess.values
                and var in part.args
                and not unknown_names(other := part.args[part.args[0] is var])
            ):
                above = (part.op in ("gt", "ge")) == (part.args[0] is var)
                if var.sort == INTEGER != other.sort and other.sort.name == "real":
                    other = make("ceil" if above else "floor", other)
                if part.op in ("lt", "gt", "ne") and other.sort.name in ("real", "integer"):
                    other = make("add" if above else "sub", other, number(1))
                options += [other] * fits(other.sort, var.sort)
        if options:
            further = [guess._replace(values={**guess.values, var.name: option}) for option in options[:2]]
            return [solved for extended in further for solved in _solved(shape, extended, wanted)]
    return [guess]
