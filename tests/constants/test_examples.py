"""The proofs in examples/."""

from pathlib import Path

import pytest

from certify.audit.auditing import audit_proof
from certify.kernel.printing import show
from certify.language.modules import read_file


def audit(name):
    return audit_proof(read_file(Path(__file__).parents[2] / "examples" / f"{name}.proof"))


@pytest.mark.parametrize("name", ["johnson_lindenstrauss", "lasso_fast_rate"])
def test_proved(name):
    assert audit(name).verdict == "proved"


def test_median_of_means_has_its_constant_derived():
    theorem = audit("median_of_means")
    (C,) = theorem.constants
    assert (theorem.verdict, show(C.value), C.limit is C.value) == ("proved", "sqrt(64 + 8/log(2))", True)


def test_ucb_fails_at_one_point_and_its_conclusion_survives():
    theorem = audit("ucb_regret")
    (check,) = (check for check in theorem.checks if check.verdict == "refuted")
    witness = {var.name: show(x) for var, x in check.witness.items()}
    assert (theorem.verdict, check.label) == ("refuted", "absorb")
    assert witness == {"K": "2", "T": "2", "regret": "0", "near": "0", "far": "0"}
    assert (check.repair.change, check.repair.outcome, theorem.survives) == ("5 becomes 5.153", "survives", True)
