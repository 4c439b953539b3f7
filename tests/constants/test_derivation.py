"""Deriving the constants that a proof file leaves open."""

import subprocess
import sys

import pytest

from certify.audit.auditing import audit_proof
from certify.audit.constants.derivation import Derivation
from certify.bundled import PROOFS
from certify.kernel.printing import show
from certify.language.modules import read_text
from certify.numeric.balls import number_of


def audit(text):
    return audit_proof(read_text(text.replace("; ", "\n")), repairs=False)


def constants(text):
    theorem = audit(text)
    assert theorem.verdict == "proved"
    return {constant.name: constant for constant in theorem.constants}


def bundled(name, old="", new=""):
    """The formulas that are derived for a bundled proof, after one replacement in its text."""
    path = PROOFS / f"{name}.proof"
    text = path.read_text(encoding="utf-8")
    assert old in text
    outline = read_text(text.replace(old, new), path.name, path).theorem
    return {var.name: show(derived.formula) for var, derived in Derivation(outline, 5.0).run()}


def test_the_bundled_derivations():
    assert bundled("fixed_design") == {"c": "c1*c2*c3*a0/(8*A0)", "C": "4*c5"}
    assert bundled("random_design") == {"c": "gamma/16"}


@pytest.mark.parametrize(
    ("name", "old", "new", "changed"),
    [
        ("fixed_design", ">= c3*a0*c2/(8*A0)*sigma^2*(c1", ">= c3*a0*c2/(9*A0)*sigma^2*(c1", "c1*c2*c3*a0/(9*A0)"),
        ("fixed_design", "have risk: 4/n*(c5", "have risk: 5/n*(c5", "5*c5"),
        ("random_design", "have rate: delta2/8", "have rate: delta2/10", "gamma/20"),
        ("random_design", "delta2 = kappa_minus*a^2*k/2", "delta2 = kappa_minus*a^2*k/3", "gamma/24"),
    ],
)
def test_changing_a_step_changes_the_derivation(name, old, new, changed):
    assert changed in bundled(name, old, new).values()


def test_a_formula_is_symbolic_in_constants_and_parameters():
    c = constants(
        "fix k, d : integer; fix a, A, M, r; constant c1 = 1/5, c2 = 1/8; constant c(a, A) > 0; maximize c; "
        'assume 1 <= k <= d/2, 0 < a <= A, M >= 2; cite log(M) >= c1*k*log(d/k) from "a packing"; '
        'cite r >= c2*a*log(M)/(8*A) from "Fano"; conclude r >= c*k*log(d/k)'
    )["c"]
    assert (show(c.formula), show(c.value), c.limit is c.value) == ("c1*c2*a/(8*A)", "a/(320*A)", True)


def test_an_interior_optimum_moves_with_the_parameters():
    found = constants("fix a, b, x; assume a > 0, b > 0, x > 0; constant c(a, b); maximize c; conclude a/x + b*x >= c")
    assert show(found["c"].formula) == "2*sqrt(a)*sqrt(b)"


def test_the_check_that_asks_most_decides():
    text = "fix x; constant C; assume x > 0; have x <= C*(1 + x^2); have 3*x <= C*(1 + x^2); conclude x <= C*(1 + x)"
    C = constants(text)["C"]
    assert (show(C.value), C.line, C.direction) == ("3/2", 5, "minimize")


def test_checks_that_neither_dominates_give_a_maximum():
    text = "fix x, a, b; assume a > 0, b > 0, x > 0; constant C(a, b); have a*x <= C*x; conclude b*x <= C*x"
    assert show(constants(text)["C"].formula) == "max(a, b)"


def test_a_constant_in_an_assumption():
    C = constants(
        "fix n : integer; fix t, delta, p; constant C; minimize C; assume 0 < t < 1, 0 < delta < 1; "
        'assume n >= C*log(2/delta)/t^2; cite p <= 2*exp(-2*n*t^2) from "Hoeffding"; '
        "have 2*n*t^2 >= log(2/delta); conclude p <= delta"
    )["C"]
    assert show(C.value) == show(C.limit) == "1/2"


def test_a_bound_on_an_opaque_term_is_followed():
    text = (
        "fix a : integer -> real\nconstant C\nassume forall t : integer >= 0: a(t) <= 3/(t + 1)\n"
        "conclude forall t : integer >= 1: a(t) <= C/t\n  have a(t) <= 3/(t + 1)"
    )
    C = constants(text)["C"]
    assert (show(C.value), C.limit) == ("3", None)


def test_a_tuning_constant_is_chosen_for_the_objective():
    found = constants(
        "fix T : integer; fix R; constant a > 0; constant C; minimize C; assume T >= 1, R > 0; let eta = a*R/sqrt(T); "
        "conclude R^2/(2*eta) + eta*T <= C*R*sqrt(T)"
    )
    assert [show(t) for t in (found["a"].value, found["C"].formula, found["C"].value)] == [
        "sqrt(2)/2",
        "a + 1/(2*a)",
        "sqrt(2)",
    ]
    assert found["C"].limit is None  # it is proved best for no other value of a


def test_a_tuning_constant_with_a_parameter_gets_a_formula():
    found = constants(
        "fix L, g; assume L > 0, g >= 0; constant eta(L) > 0; constant c(L) > 0; maximize c; "
        "conclude eta*g - L*eta^2*g/2 >= c*g"
    )
    assert (show(found["eta"].value), show(found["c"].value)) == ("1/L", "1/(2*L)")


def test_constants_that_trade_off_through_a_check():
    """The product c2*c3 that the entropy form of Fano's inequality allows is at most 0.11711."""
    found = constants(
        "fix M : integer; constant 0 < c2 < 2, 0 < c3 < 1/2; constant c > 0; maximize c; assume M >= 2; "
        "have log(M - 1) <= 2*log(M/2); have -c3*log(c3) - (1 - c3)*log(1 - c3) + c3*log(M - 1) <= (1 - c2/2)*log(M); "
        "conclude c2*c3*log(M) >= c*log(M)"
    )
    assert show(found["c"].formula) == "c2*c3" and 0.11711 < number_of(found["c"].value) < 0.11712


def test_the_objective_may_be_a_formula_in_open_constants():
    text = "fix x; constant u; constant C = 4*u + 1; minimize C; assume 0 <= x <= 2; have x^2 <= u*x; conclude x <= C*x"
    assert show(constants(text)["u"].value) == "2"


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("fix x; constant C; maximize C; assume C <= x <= 1; conclude x <= 0", "no check"),
        ("fix x; constant c > 0; assume x > 0; conclude x^2 >= c*x", "line 4 needs c <= 0"),
        ("fix x; constant C; minimize C; assume x >= 1; conclude x^2 <= C*x", "no value works"),
    ],
)
def test_without_a_good_value_the_theorem_is_refuted_at_an_admissible_one(text, note):
    theorem = audit(text)
    assert (theorem.verdict, theorem.survives) == ("refuted", False) and note in theorem.constants[0].note


def test_a_false_optimum_gets_no_limit():
    assert constants("constant C; minimize C; conclude (C - 1)^2*(C - 3) >= 0")["C"].limit is None


def test_a_limit_needs_a_counterexample_that_meets_every_hypothesis():
    """The case is empty, so the check holds for any constant, though it would fail below 2 by its own variable."""
    text = "fix x, y; constant C; assume x <= 2, y > 0; case y < 0\n  have x <= C\ncase otherwise; conclude y > 0"
    assert constants(text)["C"].limit is None
    found = constants(
        "fix x; constant c > 0, C; minimize C; assume 0 < x <= 1, x <= 1/C, C > 0; have c*x <= 1; conclude x <= 1/4"
    )
    assert (show(found["C"].value), found["c"].limit) == ("4", None)  # c = 4 would do


def test_sympy_is_imported_only_for_open_constants():
    program = (
        "import sys; from certify.audit.constants import best_constant;"
        "from certify.audit.auditing import audit_proof; from certify.language.modules import read_text;"
        "audit_proof(read_text('fix x; constant c = 1; conclude 3*x <= c*(1 + x^2)'));"
        "best_constant('C', 'x <= C*(1 + x^2)', [], [], 'minimize', 5); print('sympy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "False\n"
