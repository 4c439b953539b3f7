"""Claims in plain syntax, written `assumption; assumption |- goal`. A name's sort follows from the table below."""

import re

from certify.kernel.logic import rules
from certify.kernel.terms import Claim
from certify.language import parse_claim
from certify.language.modules import read_text
from certify.search.methods import searcher

SORTS = {
    "vec": "a b g h m p s u v w x y z",
    "mat": "A B C H J N S V X",
    "vec -> real": "f F",
    "real -> real": "phi",
    "vec -> vec": "T",
    "integer -> vec": "xs gs",
    "integer -> real": "etas",
    "integer": "d n k i",
    "real": "c t r eta mu L G D R beta lam tau eps",
}
SHORTHAND = {
    r"\bI\b": "eye(d)",
    r"\bgrad\((\w), ": r"gradient(\1, d, ",
    r"\b(\w)'": r"transpose(\1)",
    r"\bop\(": "operator_norm(",
}
FUNCTIONS = {"function": "vec -> real", "field": "vec -> vec"}
SIZES = {"vec": ["dim({}) <= d"], "mat": ["rows({}) <= d", "columns({}) <= d"]}


def claim_of(text):
    """If the claim mentions d, all its vectors lie in R^d and all its matrices are of size d."""
    for pattern, replacement in SHORTHAND.items():
        text = re.sub(pattern, replacement, text)
    assumed, _, goal = text.rpartition("|-")
    assumptions = [part for part in assumed.split(";") if part.strip()]
    used = set(re.findall(r"\w+", text)) - set(re.findall(r"forall (\w+)", text))
    sorts = {name: sort for sort, names in SORTS.items() for name in names.split() if name in used}
    if "d" in sorts:
        sizes = [size.format(name) for name, sort in sorts.items() for size in SIZES.get(sort, ())]
        assumptions = ["d >= 1", *sizes, *assumptions]
    lines = ["import matrices", *(f"fix {name} : {sort}" for name, sort in sorts.items())]
    lines += [*(f"assume {assumption}" for assumption in assumptions), f"conclude {goal}"]
    formulas = [line.formula for line in read_text("\n".join(lines)).theorem.statement.lines]
    return Claim(tuple(formulas[:-1]), formulas[-1])


def proof_of(claim, seconds=2.0):
    fact = searcher(seconds).prove(claim.goal, [rules.assume(assumption) for assumption in claim.assumptions])
    if fact:
        assert fact.formula.plain is claim.goal.plain
        assert fact.hypotheses <= {assumption.plain for assumption in claim.assumptions}
    return fact


def printed_claim(text):
    """A claim in LaTeX, written `vec x y; real t | assumption; assumption |- goal`."""
    declarations, _, rest = text.partition(" |")
    assumed, _, goal = rest.partition(" |- ")
    sorts = {}
    for sort, *names in map(str.split, declarations.split(";")):
        sorts |= dict.fromkeys(names, FUNCTIONS.get(sort, sort))
    return parse_claim(goal, [part.strip() for part in assumed.split(";") if part.strip()], sorts)
