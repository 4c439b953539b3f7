"""The rules of the logic. Only they make facts.

A formula *holds* at a point if it is defined and true there. Some rules also use the *total* reading, in which each
partial operation is 0 outside its domain: a formula that is defined has the same truth value in both readings.
`evidence` is a list of facts that must include `defined(t)` for the terms that the rule names, unless that is `true`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from ..errors import require
from ..scalar import Step, check_proof, defined
from ..sorts import BOOL, INTEGER, SCALARS, Sort, fits
from ..terms import TRUE, Claim, Term, bind, body_at, make, number, substitute, variable
from ..terms import rewrite as replaced
from .functions import at_spaces, filled, reduced
from .rewriting import Rewriter

T = TypeVar("T")
Rule = TypeVar("Rule", bound="Callable[..., Fact]")


class Fact:
    """The formula holds wherever the hypotheses all hold, provided that the lemmas and the granted claims are true."""

    __slots__ = ("arguments", "formula", "granted", "hypotheses", "lemmas", "premises", "rule")
    formula: Term
    hypotheses: frozenset[Term]  # like the lemmas and the granted claims, without the names of bound variables
    lemmas: frozenset[Term]
    granted: frozenset[Claim]
    premises: tuple[Fact, ...]
    rule: str
    arguments: tuple[Any, ...]


RULES: dict[str, Callable[..., Fact]] = {}


def rule(function: Rule) -> Rule:
    """Let certificates name this function as a step. Its type hints say how its arguments are written."""
    RULES[function.__name__] = function
    return function


def new_fact(
    formula: Term, name: str, arguments: tuple[Any, ...], *premises: Fact, hypotheses: frozenset[Term] | None = None
) -> Fact:
    """For rules only: what the rule `name` gives. It has the premises' hypotheses, unless others are stated."""
    require(formula.sort == BOOL and not formula.loose, "a fact must be a closed formula")
    fact = Fact()
    fact.formula, fact.rule, fact.arguments, fact.premises = formula, name, arguments, premises
    fact.hypotheses = _hypotheses(*premises) if hypotheses is None else hypotheses
    fact.lemmas = _union(premise.lemmas for premise in premises)
    fact.granted = _union(premise.granted for premise in premises)
    return fact


def _union(sets: Iterable[frozenset[T]]) -> frozenset[T]:
    """Shares one of the sets where it can, since a long proof has many large ones."""
    union: frozenset[T] = frozenset()
    for other in sets:
        if union <= other:
            union = other
        elif not other <= union:
            union |= other
    return union


def _hypotheses(*facts: Fact) -> frozenset[Term]:
    return _union(fact.hypotheses for fact in facts)


def shown_defined(term: Term, evidence: Sequence[Fact]) -> bool:
    condition = defined(term).plain
    return condition is TRUE or any(fact.formula.plain is condition for fact in evidence)


def require_fresh(var: Term, *formulas: Term) -> None:
    require(var.op == "var" and all(var not in f.free for f in formulas), "the variable is not arbitrary")


@rule
def assume(formula: Term) -> Fact:
    """A holds wherever A holds."""
    return new_fact(formula, "assume", (formula,), hypotheses=frozenset([formula.plain]))


@rule
def leaf(premises: Sequence[Fact], goal: Term, proof: Step) -> Fact:
    """If the premises hold, and the scalar checker accepts that the goal follows from them, then the goal holds."""
    fact = new_fact(goal, "leaf", (premises, goal, proof), *premises)
    check_proof(Claim(tuple(premise.formula for premise in premises), goal), proof)
    return fact


def with_names(claim: Claim, terms: Sequence[Term]) -> Claim:
    """The claim with a new variable in the place of each of the terms."""
    names = {term.plain: variable(f"#{position}", term.sort) for position, term in enumerate(terms)}
    require(all(term.sort in SCALARS and not term.loose for term in terms), "only a number can be named")
    require(not set(names.values()).intersection(claim.variables), "a name is not new")
    *assumptions, goal = (replaced(f, lambda t, _: names.get(t.plain)) for f in (*claim.assumptions, claim.goal))
    return Claim(tuple(assumptions), goal)


@rule
def named_leaf(
    premises: Sequence[Fact], goal: Term, terms: Sequence[Term], proof: Step, evidence: Sequence[Fact]
) -> Fact:
    """As `leaf`, with variables for some defined terms: what follows for all values follows for theirs."""
    require(all(shown_defined(term, evidence) for term in terms), "a named term is not shown to be defined")
    fact = new_fact(goal, "named_leaf", (premises, goal, terms, proof, evidence), *premises, *evidence)
    check_proof(with_names(Claim(tuple(premise.formula for premise in premises), goal), terms), proof)
    return fact


@rule
def both(left: Fact, right: Fact) -> Fact:
    """If A and B hold, then `A and B` holds."""
    return new_fact(make("and", left.formula, right.formula), "both", (left, right), left, right)


@rule
def part(fact: Fact, side: int) -> Fact:
    """If `A and B` holds, then so does each side."""
    require(fact.formula.op == "and" and side in (0, 1), "only a conjunction has parts")
    return new_fact(fact.formula.args[side], "part", (fact, side), fact)


@rule
def detach(implication: Fact, premise: Fact) -> Fact:
    """If `A => B` and A hold, then B holds."""
    formula = implication.formula
    require(formula.op == "implies" and formula.args[0].plain is premise.formula.plain, "this is not the hypothesis")
    return new_fact(formula.args[1], "detach", (implication, premise), implication, premise)


@rule
def discharge(hypothesis: Term, fact: Fact, evidence: Sequence[Fact]) -> Fact:
    """If B holds wherever A holds, and A is defined, then `A => B` holds."""
    require(shown_defined(hypothesis, evidence), "the hypothesis is not shown to be defined")
    left = (fact.hypotheses - {hypothesis.plain}) | _hypotheses(*evidence)
    formula = make("implies", hypothesis, fact.formula)
    return new_fact(formula, "discharge", (hypothesis, fact, evidence), fact, *evidence, hypotheses=left)


@rule
def cases(either: Fact, first: Fact, second: Fact) -> Fact:
    """If `A or B` holds, and C holds wherever A does and wherever B does, then C holds."""
    require(either.formula.op == "or", "only a disjunction has cases")
    require(first.formula.plain is second.formula.plain, "the cases prove different things")
    a, b = either.formula.plain.args
    left = either.hypotheses | (first.hypotheses - {a}) | (second.hypotheses - {b})
    return new_fact(first.formula, "cases", (either, first, second), either, first, second, hypotheses=left)


@rule
def generalize(var: Term, fact: Fact) -> Fact:
    """If A holds under hypotheses that do not mention x, then `forall x: A` holds."""
    require_fresh(var, *fact.hypotheses)
    return new_fact(bind("forall", var, fact.formula), "generalize", (var, fact), fact)


@rule
def specialize(fact: Fact, values: Sequence[Term], evidence: Sequence[Fact]) -> Fact:
    """If `forall x, y: A` holds, then A holds at any terms of those sorts, if they are defined or else the result is.

    In the second case the result is true in the total reading, and being defined, it holds.
    """
    formula = fact.formula
    for value in values:
        require(formula.op == "forall", "there are more values than variables")
        require(fits(value.sort, formula.data[1]) and not value.loose, "a variable gets a value of another sort")
        formula = formula.args[0]
    formula = reduced(filled(formula, *values))
    shown = all(shown_defined(value, evidence) for value in values) or shown_defined(formula, evidence)
    require(shown, "a value is not shown to be defined")
    return new_fact(formula, "specialize", (fact, values, evidence), fact, *evidence)


@rule
def exhibit(goal: Term, value: Term, fact: Fact, evidence: Sequence[Fact]) -> Fact:
    """If A holds at some term, then `exists x: A` is true in the total reading; so if it is defined, it holds."""
    require(goal.op == "exists" and reduced(body_at(goal, value)).plain is fact.formula.plain, "this is no example")
    require(shown_defined(goal, evidence), "the goal is not shown to be defined")
    return new_fact(goal, "exhibit", (goal, value, fact, evidence), fact, *evidence)


@rule
def choose(existence: Fact, var: Term, fact: Fact) -> Fact:
    """If `exists x: A` holds, and B holds wherever A holds at a variable that occurs nowhere else, then B holds."""
    formula = existence.formula
    require(formula.op == "exists" and var.sort == formula.data[1], "the variable is not of the sort that exists")
    others = fact.hypotheses - {body_at(formula, var).plain}
    require_fresh(var, formula, fact.formula, *others)
    left = existence.hypotheses | others
    return new_fact(fact.formula, "choose", (existence, var, fact), existence, fact, hypotheses=left)


@rule
def induct(var: Term, low: Term, formula: Term, base: Fact, step: Fact, evidence: Sequence[Fact]) -> Fact:
    """If A holds at the integer `low`, and at n + 1 wherever `n >= low` and A hold, then `forall n: n >= low => A`."""
    require(var.sort == low.sort == INTEGER, "an induction runs over integers")
    require(shown_defined(low, evidence), "the first value is not shown to be defined")
    guard = make("ge", var, low)
    others = step.hypotheses - {guard.plain, formula.plain}
    require_fresh(var, low, *others)
    require(base.formula.plain is substitute(formula, {var: low}).plain, "this is not the first case")
    successor = substitute(formula, {var: make("add", var, number(1))})
    require(step.formula.plain is successor.plain, "this is not the next case")
    result, left = bind("forall", var, make("implies", guard, formula)), others | _hypotheses(base, *evidence)
    return new_fact(result, "induct", (var, low, formula, base, step, evidence), base, step, *evidence, hypotheses=left)


@rule
def rewrite(fact: Fact, equations: Sequence[Fact], goal: Term, evidence: Sequence[Fact]) -> Fact:
    """If A and the equations hold, then so does A's normal form, and so does any defined goal with that normal form."""
    rewriter = Rewriter([equation.formula for equation in equations])
    normal = rewriter.normal(fact.formula)[0].plain
    if goal.plain is not normal:
        require(rewriter.normal(goal)[0].plain is normal, "the equations do not turn the fact into the goal")
        require(shown_defined(goal, evidence), "the goal is not shown to be defined")
    return new_fact(goal, "rewrite", (fact, equations, goal, evidence), fact, *equations, *evidence)


@rule
def lemma(statement: Term, spaces: Mapping[str, Sort]) -> Fact:
    """A lemma that holds on all spaces holds on these. The fact records that it rests on the lemma."""
    require(not statement.free, "a lemma cannot have a free variable")
    fact = new_fact(at_spaces(statement, spaces), "lemma", (statement, spaces))
    fact.lemmas = frozenset([statement.plain])
    return fact


@rule
def grant(local: Sequence[Term], formula: Term) -> Fact:
    """Go on as if a check had been proved. The fact records this, and whatever follows from it is only conditional."""
    claim = Claim(tuple(hypothesis.plain for hypothesis in local), formula.plain)
    fact = new_fact(formula, "grant", (local, formula), hypotheses=frozenset(claim.assumptions))
    fact.granted = frozenset([claim])
    return fact
