"""Most steps change one subterm. So find the terms in which two formulas differ, and compare those alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...kernel.logic.functions import spine
from ...kernel.logic.rules import Fact
from ...kernel.terms import BOOL, RELATIONS, SCALARS, Term, make, subterms
from ..logic.equations import rewrites
from ..logic.selection import connected
from ..logic.shapes import head, is_opaque, is_scalar, leanings
from .reasoner import GLANCE, Reasoner

MOST = 4  # pairs of terms that are compared for one goal
PAIR = 0.1  # seconds for one comparison


def _opaque_numbers(term: Term) -> list[Term]:
    """The outermost subterms that the scalar prover takes as unknown numbers, and the sums."""
    if term.sort in SCALARS and term.args and (is_opaque(term) or term.op == "sum"):
        return [term]
    parts = () if is_opaque(term) else term.args
    return list({found.plain: found for part in parts for found in _opaque_numbers(part)}.values())


def _differences(a: Term, b: Term) -> list[tuple[Term, Term]] | None:
    """The arguments in which two uses of one function differ; None if they are not that, or differ in a function."""
    (f, left), (g, right) = spine(a), spine(b)
    if f.plain is not g.plain or not left or len(left) != len(right):
        return None
    pairs = [(x, y) for x, y in zip(left, right, strict=True) if x.plain is not y.plain]
    comparable = all(x.sort.name != "->" and x.sort != BOOL for x, _ in pairs)
    return pairs if comparable else None


def _likeness(a: Term, b: Term) -> float:
    first, second = set(subterms(a.plain)), set(subterms(b.plain))
    return len(first & second) / len(first | second)


def _pairs(goal: Term, known: Sequence[Fact]) -> list[tuple[Term, Term]]:
    """Each term that the goal has only once, with the most similar of its kind in the goal or in a fact about it."""
    left, right = ({term.plain: term for term in _opaque_numbers(side)} for side in goal.args)
    changed = [term for plain, term in (left | right).items() if not (plain in left and plain in right)]
    ground = [fact.formula for fact in known if fact.formula.op in RELATIONS and not is_scalar(fact.formula)]
    stated = {term.plain: term for formula in ground for term in _opaque_numbers(formula)}
    linked = {term.plain for formula in connected(goal, (), ground, 1) for term in _opaque_numbers(formula)}
    scored = []
    for position, term in enumerate(changed):
        others = [(other, 0.2) for other in changed[position + 1 :] if (other.plain in left) != (term.plain in left)]
        if term.plain not in stated:
            others += [(other, 0.1 * (plain in linked)) for plain, other in stated.items()]
        scored += [(_likeness(term, o) + bonus, term, o) for o, bonus in others if head(o) == head(term)]
    return [(a, b) for score, a, b in sorted(scored, key=lambda entry: -entry[0])[:MOST] if score > 0.45]


def _congruent(reasoner: Reasoner, a: Term, b: Term, known: Sequence[Fact]) -> Fact | None:
    """a = b, because their arguments are equal."""
    equations = []
    for x, y in _differences(a, b) or ():
        if x.sort in SCALARS and is_scalar(x) and is_scalar(y):
            equation = reasoner.scalar(make("eq", x, y), known, GLANCE)
        else:  # a side that is part of the other must be the one that stays
            equation = reasoner.prove(make("eq", *((y, x) if x.plain in subterms(y.plain) else (x, y))), known)
        if not equation:
            return None
        equations.append(equation)
    goal = make("eq", a, b)
    normal = reasoner.normal(goal, equations)[0]
    fact = reasoner.scalar(normal, known, GLANCE) if equations else None
    return fact and reasoner.restored(goal, fact, equations, known)


def _comparisons(goal: Term, a: Term, b: Term) -> Iterator[Term]:
    """What it would help to know of two terms."""
    if goal.op == "eq":
        yield make("eq", a, b)
    else:
        ways = leanings(goal)
        yield from (make(op, a, b) for op, way in (("le", -1), ("ge", 1)) if (a.plain, way) in ways)


def _with_equations(reasoner: Reasoner, goal: Term, known: Sequence[Fact]) -> Fact | None:
    """Put the known equations between objects into the goal and the facts, also where a binder hides them."""
    inside = {term.plain for atom in _opaque_numbers(goal) or [goal] for term in subterms(atom)[:-1]}
    equations: dict[Term, Fact] = {}
    for fact in known:
        if fact.formula.op == "eq" and (left := fact.formula.args[0]).plain in inside and left.op in ("var", "apply"):
            looping = any(left.plain in subterms(other.formula.args[1].plain) for other in (fact, *equations.values()))
            if not looping and (left.sort in SCALARS or rewrites(fact.formula, goal)):
                equations.setdefault(left.plain, fact)
    used = list(equations.values())
    normal = reasoner.normal(goal, used)[0] if used else goal
    if normal is goal:
        return None
    rest = [fact if fact.formula.quantified else reasoner.rewritten(fact, used) for fact in known if fact not in used]
    proof = reasoner.prove(normal, rest)
    return proof and reasoner.restored(goal, proof, used, known)


def prove(reasoner: Reasoner, goal: Term, known: Sequence[Fact]) -> Fact | None:
    if is_scalar(goal) or goal.quantified or reasoner.depth > 4:
        return None
    found: list[Fact] = []
    for a, b in _pairs(goal, known) if goal.op in RELATIONS and goal.args[0].sort in SCALARS else ():
        with reasoner.limited(PAIR):
            fact = _congruent(reasoner, a, b, known)
            if not fact and spine(a)[0].op != "var" and {a, b} != set(goal.args):
                fact = next(filter(None, (reasoner.prove(wish, known) for wish in _comparisons(goal, a, b))), None)
        if fact:
            found.append(fact)
            if proof := reasoner.scalar(goal, [*known, *found]):
                return proof
    return _with_equations(reasoner, goal, known)
