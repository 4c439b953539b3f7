"""Every lemma of base_analysis.proof, as it is shipped, is evaluated on the models in models.txt; so are miscopies."""

from collections import Counter
from pathlib import Path

import pytest

from certify.bundled import LIBRARY
from certify.kernel.logic.functions import at_spaces, filled, reduced
from certify.kernel.terms import INTEGER, REAL, TRUE, bind, make, number, variable
from certify.language.claims import parse_term
from certify.language.modules import read_file

from .numerical import evaluate

LEMMAS = {
    lemma.name: at_spaces(lemma.formula, {"'a": REAL}) for lemma in read_file(LIBRARY / "base_analysis.proof").lemmas
}
NAMES = {REAL: variable("x"), INTEGER: variable("k", INTEGER)}
SLIPS = {"add": "sub", "sub": "add", "mul": "div", "div": "mul", "le": "ge", "ge": "le", "lt": "gt"}


def read_models():
    models, latest = {}, None
    for line in Path(__file__).with_name("models.txt").read_text().splitlines():
        if line[0] in "+-":
            latest.append((line[0] == "+", [text for text in line[1:].split(";") if text]))
        elif line[0] != "#":
            latest = models[line] = []
    return models


MODELS = read_models()


def opened(name):
    """The sorts of a lemma's variables, its hypothesis and its conclusion."""
    formula, sorts = LEMMAS[name], []
    while formula.op == "forall":
        sorts, formula = [*sorts, formula.data[1]], formula.args[0]
    return sorts, *(formula.args if formula.op == "implies" else (TRUE, formula))


def holds(formula, sorts, texts):
    values = []
    for sort, text in zip(sorts, texts, strict=True):
        value = parse_term(text, {var.name: var for var in NAMES.values()})
        values.append(bind("fun", NAMES[sort.args[0]], value) if sort.name == "->" else value)
    return evaluate(reduced(filled(formula, *values)))


def miscopies(t):
    """Each copy of a conclusion with one sign, operation, relation or numeral changed, outside any guard."""
    if t.op in SLIPS and t.args[0] is not t.args[1]:
        yield make(SLIPS[t.op], *t.args)
    if t.op == "neg":
        yield t.args[0]
    if t.op == "num":
        yield number(t.data + 1)
    for position, arg in enumerate(t.args):
        if not (t.op == "implies" and position == 0) and not t.op.endswith("_exists"):
            for copy in miscopies(arg):
                if t.op in ("sum", "series", "apply") and position and copy.sort != arg.sort:
                    continue
                yield make(t.op, *t.args[:position], copy, *t.args[position + 1 :], data=t.data)


def test_every_lemma_has_a_model_of_its_hypotheses_and_one_that_needs_them():
    assert MODELS.keys() == LEMMAS.keys()
    for name, models in MODELS.items():
        assert {met for met, _ in models} == ({True} if opened(name)[1] is TRUE else {True, False}), name


@pytest.mark.parametrize("name", LEMMAS)
def test_the_conclusion_holds_just_where_the_hypotheses_do(name):
    sorts, hypothesis, conclusion = opened(name)
    for met, texts in MODELS[name]:
        assert (holds(hypothesis, sorts, texts), holds(conclusion, sorts, texts)) == (met, met), texts


def test_miscopied_conclusions_are_caught():
    missed = []
    for name in LEMMAS:
        sorts, _, conclusion = opened(name)
        for copy in miscopies(conclusion):
            if all(holds(copy, sorts, texts) for met, texts in MODELS[name] if met):
                missed.append(name)
    # These only loosen a bound, as max(1, f(m)) does for max(0, f(m)), and so they are true all the same.
    assert Counter(missed) == {
        "alternating_series": 1,
        "alternating_sum": 1,
        "exponential_remainder": 5,
        "product_growth": 2,
    }
