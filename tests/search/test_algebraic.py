"""Inequalities between polynomials, fractions and roots: each method on a claim of its kind, and on a near miss."""

import subprocess
import sys

import pytest
from flint import fmpq_poly

from certify.kernel.scalar import check_proof, decode_proof, encode_proof
from certify.kernel.terms import Claim
from certify.language import parse_claim, parse_term
from certify.numeric.balls import number_of
from certify.search import Budget, decide, prove
from certify.search.approximants import pade

BUDGET = Budget(5, clock=120)
POSITIVE = "x > 0; y > 0; z > 0; "

# Words of the method; the assumptions; the claim, in which [t] is a cyclic sum; what makes it true, and what false.
KINDS = {
    "simple squares": ("identity", "", "[x^4] >= {}*x*y*z*(x + y + z)", "1", "1.01"),
    "a multiplier": ("identity", "", "x^4*y^2 + y^4*z^2 + z^4*x^2 >= {}*x^2*y^2*z^2", "3", "3.01"),
    "irrational zeros": ("squares", "", "(x^2 + y^2 + z^2)^2 >= {}*[x*y^3]", "3", "3.01"),
    "strict": ("", "", "x^4 + y^4 + z^4 + {} > 3*x*y*z + x*y", "3", "1"),
    "a surd": ("", POSITIVE + "[x^2] = 2", "[x^2*y] <= {}*sqrt(6)", "2/3", "0.66"),
    "an equation": ("homogeneous", POSITIVE + "x + y + z = 2", "[x^3] + 6*x*y*z >= {}", "2", "2.01"),
    "an inequality": ("squares", POSITIVE + "[x*y] >= 3", "[x^4] + 2*x*y*z*(x + y + z) >= {}", "8", "9.1"),
    "a product": ("", POSITIVE + "x*y*z = 1", "[x^3*y] >= {}*[x]", "1", "1.01"),
    "three degrees": ("", POSITIVE + "[x*y] + 2*x*y*z = 1", "[x*y] >= {}", "3/4", "0.76"),
    "a triangle": ("", "x + y > z; y + z > x; z + x > y", "[x^2*(y + z - x)] <= {}*x*y*z", "3", "2.99"),
    "many fractions": ("", POSITIVE, "[1/(x^2 + x*y + y^2)] >= {}/(x + y + z)^2", "9", "9.01"),
    "weighted means": ("means", POSITIVE, "[x^11] >= {}*[x^7*y^3*z]", "1", "1.01"),
    "Hoelder": ("Hoelder", POSITIVE, "[x/sqrt(x^2 + 15*y*z)] >= {}", "3/4", "0.76"),
    "roots from above": ("", POSITIVE, "[sqrt(x/(x + 3*y + 3*z))] <= {}", "3/2", "1.1"),
    "tight on the boundary": ("root", POSITIVE, "[sqrt(x^2 + y*z)] <= {}*(x + y + z)", "3/2", "1.49"),
    "tangent planes": ("tangent", POSITIVE, "[sqrt(2*x^2 + x*y + y^2)] >= {}*(x + y + z)", "2", "2.01"),
    "a multiple of the constraint": ("apart", POSITIVE + "[1/(2 + x)] = 1", "[x/(2 + x^2)] <= {}", "1", "0.99"),
    "two claims in one": (
        "separate",
        POSITIVE + "u > 0; v > 0; w > 0; u + v + w = 1",
        "[x/(y + 2*z)]*(1/u + 1/v + 4/w) >= {}",
        "16",
        "16.1",
    ),
    "a maximum": ("maximum", POSITIVE + "x*y*z = 1", "max([x^3*y] - {}, x - y) >= 0", "3", "3.1"),
    "weights that are variables": (
        "Jensen",
        POSITIVE + "u > 0; v > 0; w > 0; u + v + w = 1",
        "{}*x^u*y^v*z^w <= u*x + v*y + w*z",
        "1",
        "1.01",
    ),
    "convex exponentials": ("Jensen", "x > 1", "exp(1/(x - 1)) + exp(1/(x + 1)) >= {}*exp(1/x)", "2", "2.01"),
    "a double root": ("roots of", "x > 0; (x - 2)^2*(3*x + 1) <= 0", "x = {}", "2", "2.1"),
    "no closed form": ("roots of", "x^5 <= x + 1", "x^3 + x < {}", "2.76", "2.75"),
    "an unsolved equation": ("roots of", "x^3 = x + 3", "y^2 + x*y + {} > 0", "0.7", None),
}


def claim_of(assumptions, text):
    def expanded(formula):
        while "[" in formula:
            before, _, rest = formula.partition("[")
            body, _, after = rest.partition("]")
            shifts = (body.translate(str.maketrans("xyz", order)) for order in ("xyz", "yzx", "zxy"))
            formula = f"{before}({' + '.join(shifts)}){after}"
        return formula

    return parse_claim(expanded(text), [expanded(a) for a in assumptions.split(";") if a.strip()])


@pytest.mark.parametrize("kind", KINDS)
def test_a_true_claim_gets_a_proof_that_survives_json(kind):
    words, assumptions, text, true, _ = KINDS[kind]
    claim = claim_of(assumptions, text.format(true))
    outcome = prove(claim, BUDGET)
    assert outcome.verdict == "proved" and words in outcome.method, outcome
    used = Claim(tuple(claim.assumptions[i] for i in outcome.used), claim.goal)
    check_proof(used, decode_proof(encode_proof(outcome.proof)))


@pytest.mark.parametrize("kind", [kind for kind, row in KINDS.items() if row[-1]])
def test_a_near_miss_is_refuted(kind):
    _, assumptions, text, _, false = KINDS[kind]
    assert decide(claim_of(assumptions, text.format(false)), BUDGET).verdict == "refuted"


def test_the_identity_that_is_shown_is_one():
    method = prove(claim_of("", KINDS["simple squares"][2].format(1)), BUDGET).method
    assert method.startswith("the identity ")
    names = {v.name: v for v in claim_of("", "x + y > z").variables}
    left, right = (parse_term(side, names) for side in method.removeprefix("the identity ").split(" = "))
    point = {v: parse_term(x, {}) for v, x in zip(names.values(), ("pi", "-e", "log(2)"), strict=True)}
    assert abs(number_of(left, point) - number_of(right, point)) < 1e-12 < number_of(left, point)


@pytest.mark.parametrize("n", [2, 3, 4])
@pytest.mark.parametrize("contact", [1, 2, 3, 4])
@pytest.mark.parametrize("upper", [True, False])
def test_pade_bounds_touch_the_root_and_stay_on_their_side(n, contact, upper):
    r, bound = fmpq_poly([0, 1]), pade(n, contact, upper)
    gap = (bound.top(r**n) - r * bound.bottom(r**n)) * (1 if upper else -1)
    quotient, remainder = divmod(gap, (r - 1) ** (2 * contact))
    assert remainder == 0 and quotient != 0 and all(c >= 0 for c in (*quotient.coeffs(), *bound.bottom.coeffs()))


def test_a_claim_that_needs_no_solver_imports_none():
    program = (
        "import sys; from certify.language import parse_claim; from certify.search import Budget, decide;"
        "print(decide(parse_claim('x^2 + y^2 + z^2 >= x*y + y*z + z*x'), Budget()).verdict,"
        "{'highspy', 'clarabel', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "proved set()\n"
