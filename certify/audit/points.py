"""Points that the kernel confirms: counterexamples to a check, and examples that meet the hypotheses."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..kernel.logic import rules
from ..kernel.logic.functions import instance
from ..kernel.logic.rules import Fact
from ..kernel.logic.theorem import Point, obligations
from ..kernel.scalar import defined
from ..kernel.terms import FALSE, INTEGER, SCALARS, TRUE, Claim, Term, bind, body_at, conjuncts, make, number, variable
from ..language.outline import Hint
from ..search import Budget, refute, satisfy
from ..search.logic import Context, Prover, Stuck
from ..search.logic.shapes import is_scalar

BRIEF = 0.5  # seconds, for a search whose failure costs only a remark


def _affine(var: Term) -> Term | None:
    """For a function with numbers as values, `a + b*x` with new variables a and b."""
    sort, arguments = var.sort, list[Term]()
    while sort.name == "->":
        arguments.append(variable("xyz"[len(arguments) % 3] + "'" * (len(arguments) // 3), sort.args[0]))
        sort = sort.args[1]
    if sort not in SCALARS:
        return None
    value = variable(f"{var.name}?0", sort)
    for position, argument in enumerate(arguments, 1):
        if argument.sort in (INTEGER, sort):
            value = make("add", value, make("mul", variable(f"{var.name}?{position}", sort), argument))
    for argument in reversed(arguments):
        value = bind("fun", argument, value)
    return value


def candidate(claim: Claim, variables: Sequence[Term], seconds: float) -> dict[Term, Term] | None:
    """Values at which the goal seems to fail and the scalar assumptions hold. The others are not looked at."""
    functions = {var: value for var in claim.variables if var.sort.name == "->" and (value := _affine(var))}
    formulas = [instance(f, functions) if functions else f for f in (*claim.assumptions, claim.goal)]
    if not is_scalar(formulas[-1]):
        return None if claim.variables else {}
    parts = [part for f in formulas[:-1] for part in ([f] if is_scalar(f) else conjuncts(f))]
    scalar = Claim(tuple(filter(is_scalar, parts)), formulas[-1])
    if scalar.goal is FALSE:
        found = satisfy(scalar.assumptions, scalar.variables, Budget(seconds))
    else:
        found = refute(scalar, Budget(seconds)).witness
    if found is None:
        return None
    # A block's variable may have the name of one that is fixed later, which the claim then does not mention.
    named = {var.name: var for var in (*variables, *claim.variables)}
    values = {var: functions.get(var, var) for var in named.values()}
    numbers = {var: found.get(var, number(0)) for value in values.values() for var in value.free}
    return {var: instance(value, numbers) for var, value in values.items() if var.sort in SCALARS or var in functions}


def opened(formula: Term) -> tuple[list[Term], list[Term], Term]:
    """New variables for a formula's leading `forall`s over numbers, its hypotheses about them, and what is left."""
    variables, guards = list[Term](), list[Term]()
    while formula.op == "implies" or (formula.op == "forall" and formula.data[1] in SCALARS):
        if formula.op == "forall":
            variables.append(variable(f"?{len(variables)}", formula.data[1]))
            formula = body_at(formula, variables[-1])
        else:
            guards.append(formula.args[0])
            formula = formula.args[1]
    return variables, guards, formula


def denial(formula: Term, values: Sequence[Term], prover: Prover, seconds: float) -> Fact:
    """`not formula`, for a closed one that fails with these values for its leading variables. Raises Stuck."""
    context = Context()
    context.assume(formula)
    absurdity = prover.prove(FALSE, context, [Hint("the claim", formulas=(formula,), values=tuple(values))], seconds)
    evidence = [] if defined(formula) is TRUE else [prover.prove(defined(formula), Context(), (), seconds)]
    context = Context()
    context.add(rules.discharge(formula, absurdity, evidence))
    return prover.prove(make("not", formula), context, (), seconds)


def supported(
    values: Mapping[Term, Term],
    claim: Claim,
    prover: Prover,
    seconds: float,
    context: Context | None = None,
    hints: Sequence[Hint] = (),
) -> Point:
    """The point, with a proof of everything about it that evaluation cannot decide. Raises Stuck."""
    if not set(claim.variables) <= values.keys():
        raise Stuck("not every variable has a value")
    if all(map(is_scalar, (*claim.assumptions, claim.goal))):
        return Point(dict(values))
    needed = [*obligations(values, claim.assumptions), make("not", instance(claim.goal, values))]
    context, facts = Context(context), list[Fact]()
    for formula in needed:
        if not is_scalar(formula):
            facts.append(context.add(prover.prove(formula, context, hints, seconds)))
    return Point(dict(values), tuple(facts))


def hidden_restrictions(assumptions: Sequence[Term]) -> tuple[Term, ...]:
    """What the assumptions grant only by having to be defined, such as x > 0 in `log(x) <= 0`."""
    parts = [part for assumption in assumptions for part in conjuncts(assumption)]
    context, prover, hidden = Context(), Prover(), list[Term]()
    for part in parts:
        if defined(part) is TRUE:
            context.assume(part)
    for part in parts:
        for condition in conjuncts(defined(part)) if defined(part) is not TRUE else ():
            try:
                prover.prove(condition, context, (), BRIEF / 5)
            except Stuck:
                hidden.append(context.assume(condition).formula)
        context.assume(part)
    return tuple(hidden)
