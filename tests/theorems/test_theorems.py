"""The sharp sparse-regression bounds and the four general theorems: proved as they stand, and not once spoiled."""

from functools import cache

import pytest

from certify.audit.checking import Options
from certify.audit.lemmas import Shelf
from certify.audit.results import walk
from certify.audit.running import run
from certify.bundled import LIBRARY, PROOFS
from certify.kernel.certificate import certificate_text, verify
from certify.kernel.errors import Rejected
from certify.kernel.printing import show
from certify.language.modules import bundled_library, read_text

CONSTANTS = {
    "fixed_design_sharp": {"c": "0.293*a0/A0", "C": "9.62", "lambda": "7/4"},
    "random_design_sharp": {"c": "0.293", "C0": "9/10"},
    "johnson_lindenstrauss": {"C": "8"},
    "lasso": {"C": "4"},
    "gradient_descent": {},
    "tails_and_counts": {},
    "gaussian_mean": {"c": "2/27"},
}
OPTIONS = Options(seconds=0.25, cache={})  # one budget for sound and spoiled files, so that only the fault differs


def read(name, old="", new="", folder=PROOFS):
    path = folder / f"{name}.proof"
    text = path.read_text(encoding="utf-8")
    assert not old or text.count(old) == 1
    return read_text(text.replace(old, new) if old else text, path.name, path)


@cache
def audited(name):
    return run(read(name), options=OPTIONS)


def faults(checks):
    return [check for check in walk(checks) if check.verdict in ("refuted", "unknown")]


@pytest.mark.parametrize("name", CONSTANTS)
def test_is_proved_from_base_lemmas_alone_with_an_instance_and_its_constants(name):
    theorem = audited(name)
    assert theorem.verdict == "proved"
    assert theorem.lemmas and not theorem.citations
    assert set(theorem.example) == set(theorem.variables)
    assert {constant.name: show(constant.value) for constant in theorem.constants} == CONSTANTS[name]
    assert theorem.prose and all(section.prose for section in theorem.sections if section.title)


@pytest.mark.parametrize("name", ["fixed_design", "random_design"])
def test_a_sharp_theorem_differs_from_the_plain_one_only_in_its_constants(name):
    def statement(proof):
        lines = proof.theorem.statement.lines
        return [(line.kind, line.formula.plain) for line in lines if line.kind in ("assume", "conclude")]

    assert statement(read(f"{name}_sharp")) == statement(read(name))


@pytest.mark.parametrize("name", ["fixed_design_sharp", "random_design_sharp"])
def test_the_sharp_lower_bounds_use_no_packing_and_no_test(name):
    used = {lemma.name for lemma in audited(name).lemmas}
    assert "donsker_varadhan" in used
    assert used.isdisjoint({"gilbert_varshamov", "fano", "pinsker"})


def test_six_theorems_need_few_hints():
    names = ["fixed_design", "random_design", "johnson_lindenstrauss", "lasso", "gradient_descent", "gaussian_mean"]
    lines = [line for name in names for line in (PROOFS / f"{name}.proof").read_text(encoding="utf-8").splitlines()]
    steps = [line for line in lines if not line.lstrip().startswith("> ")]
    assert sum(line.split().count("by") for line in steps) <= 78


SPOILED = [
    ("fixed_design_sharp", "C = 9.62", "C = 9.61", "forall x >= 2"),
    ("random_design_sharp", "c = 0.293", "c = 0.3", "obtain w"),
    ("johnson_lindenstrauss", "C = 8", "C = 7", "have small"),
    ("lasso", "log(2*d/delta)/n)\nassume", "log(2/delta)/n)\nassume", "have lambda^2"),
    ("gradient_descent", "sq(x(0) - z)/(2*t)", "sq(x(0) - z)/(8*t)", "conclude rate"),
    ("gaussian_mean", "c = 2/27", "c = 2", ">= c*sigma^2/n"),
]


@pytest.mark.parametrize(("name", "old", "new", "place"), SPOILED)
def test_a_spoiled_theorem_fails_at_the_step_that_the_change_breaks(name, old, new, place):
    theorem = run(read(name, old, new), options=OPTIONS)
    lines = (PROOFS / f"{name}.proof").read_text(encoding="utf-8").splitlines()
    assert theorem.verdict in ("refuted", "unknown")
    assert place in lines[faults(theorem.checks)[0].line - 1]


@pytest.mark.parametrize(("name", "old", "new"), [case[:3] for case in SPOILED[1::4]])
def test_a_certificate_does_not_pass_for_a_spoiled_statement(name, old, new):
    certificate = certificate_text(audited(name).certificate)
    assert verify(certificate, bundled_library, read(name).expected()).verdict == "proved"
    with pytest.raises(Rejected):
        verify(certificate, bundled_library, read(name, old, new).expected())


def test_the_lower_constant_is_all_that_two_coordinates_a_block_allow():
    proof = read("minimax", ">= 0.293*log(3*m)", ">= 0.294*log(3*m)", LIBRARY)
    lemma = next(lemma for lemma in proof.lemmas if lemma.name == "block_rate")
    part = Shelf(bundled_library(), OPTIONS).prove(lemma, search=True)
    assert part.judgement.verdict == "refuted"
    assert [show(value) for value in faults(part.checks)[0].witness.values()] == ["2"]
