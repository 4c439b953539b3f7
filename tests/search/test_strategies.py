"""Each kind of step that the prover is meant to handle, and a near miss of it that must not be proved."""

import pytest

from certify.kernel.scalar import check_proof, decode_proof, encode_proof
from certify.kernel.terms import Claim
from certify.language import parse_claim
from certify.search import Budget, decide, moves, plans, prove, verdicts

BUDGET = Budget(seconds=2, clock=60)

# The kind; the integers; the assumptions; the claim with a hole; what makes it true; what makes it false.
KINDS = [
    ("linear chain", "", "a <= b; b <= c + 1; c < 2", "a < {}", "3", "2.9"),
    ("scaled chain", "r", "r >= 1; p <= exp(-t); exp(-t) <= d/r", "r*p <= {}", "d", "d*exp(-t)"),
    ("equation for a square", "", "s > 0; A > 0; r^2 = s^2/A", "A*r^2/s^2 = {}", "1", "2"),
    ("disjunction", "", "x >= 1 or x <= -2", "x^2 >= {}", "1", "1.1"),
    ("absolute values", "", "abs(t) >= b; b > 0; abs(u - t) <= b/2", "u*t >= {}*b^2", "0.5", "0.6"),
    ("maximum", "", "", "log(exp(x) + exp(y)) <= max(x, y) + log({})", "2", "1.9"),
    ("cancelling a factor", "", "x != y", "(x^3 - y^3)/(x - y) >= {}*x*y", "3", "3.1"),
    ("roots of a polynomial", "", "", "x^4 - 4*x + {} >= 0", "3", "2.999"),
    ("completing squares", "", "", "(a*x + b*y)^2 <= {}*(a^2 + b^2)*(x^2 + y^2)", "1", "0.99"),
    ("multipliers", "", "a^2 + b^2 <= 1; x^2 + y^2 <= 4", "a*x + b*y <= {}", "2", "1.99"),
    ("symmetry", "", "a > 0; b > 0; c > 0", "a/(b + c) + b/(a + c) + c/(a + b) >= {}", "3/2", "1.51"),
    ("weighted means", "", "a > 0; b > 0; 0 <= t <= 1", "{}*a^t*b^(1 - t) <= t*a + (1 - t)*b", "1", "1.01"),
    ("squaring", "", "a >= 0; b >= 0", "sqrt(a) + sqrt(b) <= sqrt({}*(a + b))", "2", "1.99"),
    ("nested roots", "", "", "sqrt(3 + 2*sqrt(2)) = {} + sqrt(2)", "1", "1.0001"),
    ("tight at a point", "", "u >= 0", "(1 + u)*log(1 + u) - u >= u^2/(2 + {}*u)", "2/3", "0.6"),
    ("tight at infinity", "", "x > 0", "log(1 + 1/x) > {}/(2*x + 1)", "2", "2.001"),
    ("tight along a curve", "", "x > 0; y > 0", "x*log(x/y) >= {}*(x - y)", "1", "1.01"),
    ("flat to high order", "", "0 < x < pi/2", "(sin(x)/x)^{} > cos(x)", "3", "4"),
    ("oscillating tail", "", "x > 0", "sin(x)/x >= -{}", "0.2172337", "0.2172336"),
    ("unit circle", "", "", "sin(x) + cos(x) <= sqrt({})", "2", "1.99"),
    ("double angle", "", "", "sin(2*x) = {}*sin(x)*cos(x)", "2", "1"),
    ("approximation", "", "abs(x) <= 1/32", "abs(exp(x) - 1 - x - x^2/2 - x^3/6 - x^4/24) <= {}", "2.5e-10", "2.4e-10"),
    ("box", "", "0 <= x <= 1; 0 <= y <= 1", "exp(x*y)*cos(x + y) <= {}", "1.01", "0.99"),
    ("lumped variables", "", "s > 0; t >= 0", "erfc(t/s) <= exp(-{}*t^2/s^2)", "1", "1.2"),
    ("Gaussian tail", "n", "n >= 2; 0 < d < 1", "n*erfc(sqrt({}*log(n/d))) <= d", "1", "0.8"),
    ("symbolic rate", "n", "n >= 1; b > 0; h = n^(-1/(2*b + 1))", "1/(n*h) <= {}*h^(2*b)", "1", "0.9"),
    ("floor", "n k", "k >= 1; n >= k", "floor(n/k) >= n/({}*k)", "2", "1.9"),
    ("remainders", "n m", "", "n^2 != 4*m + {}", "2", "1"),
    ("few integers", "p q", "1 <= p <= 12; 1 <= q <= 12", "p^2 != {}*q^2", "2", "4"),
    ("sign of a power", "n", "n >= 0", "(-1)^n + (-1)^(n + {}) = 0", "1", "2"),
    ("ratio induction", "n", "n >= 1", "binomial(2*n, n) >= 4^n/({}*sqrt(n))", "2", "1.9"),
    ("Stirling", "n", "n >= 1", "factorial(n) >= sqrt({}*pi*n)*(n/e)^n", "2", "2.01"),
    ("gamma ratio", "", "x > 0", "gamma(x + 1/2)/gamma(x) <= {}*sqrt(x)", "1", "0.99"),
    ("binomial above", "n k", "1 <= k <= n", "binomial(n, k) <= ({}*n/k)^k", "e", "2"),
    ("binomial in a root", "n k", "1 <= k <= n", "sqrt(log(binomial(n, k))) <= sqrt(k*log({}*n/k))", "e", "1"),
    ("closed form", "n", "n >= 1", "sum(i^2, i, 1, n) = n*(n + 1)*(2*n + 1)/{}", "6", "5"),
    ("geometric sum", "n", "n >= 0; 0 < q < 1", "sum(q^i, i, 0, n) <= {}/(1 - q)", "1", "0.99"),
    ("Basel", "n", "n >= 1", "sum(1/i^2, i, 1, n) <= {}", "pi^2/6", "1.6"),
    ("integral", "n", "n >= 1", "sum(log(i)/i, i, 1, n) <= {}*log(n)^2 + 1", "0.5", "0.3"),
    ("reversed sum", "n", "n >= 1", "sum(1/(n + 1 - i), i, 1, n) = sum({}/i, i, 1, n)", "1", "2"),
    ("Sauer", "n k", "1 <= k <= n", "sum(binomial(n, i), i, 0, k) <= ({}*n/k)^k", "e", "1.5"),
    ("exponential series", "n", "n >= 0; x >= 0", "sum(x^i/factorial(i), i, 0, n) <= exp({}*x)", "1", "0.9"),
    ("ridge dimension", "n", "n >= 1; r > 0", "sum(1/(1 + r*j^2), j, 1, n) <= pi/({}*sqrt(r))", "2", "2.1"),
    ("truncated terms", "n", "n >= 1; r > 0", "sum(min(1, r/j^2), j, 1, n) <= {}*sqrt(r)", "2", "1.9"),
    ("a simpler term", "n", "n >= 0; 0 < a < 1", "sum(a^j*sqrt(j + 1), j, 0, n) <= {}/(1 - a)^2", "1", "0.9"),
    ("log of a product", "n", "n >= 1", "sum(log(1 + 1/j^2), j, 1, n) <= {}", "2", "1.2"),
    ("halvings", "n", "n >= 2", "ceil(log2(n)) <= {}*log(n)/log(5)", "3", "2.99"),
    ("bandwidth", "m", "x >= 1; b > 0; m = ceil(x^(1/(b + 1)))", "m^(-b) + m/x <= {}*x^(-b/(b + 1))", "3", "2.5"),
    ("central ratio", "n k", "1 <= k <= n", "binomial(2*n, n + k) <= binomial(2*n, n)/e^({}*k^2/(n + k))", "1", "2"),
    ("tight box", "", "x^2 <= 1; y^2 <= 1", "x^5*y - x^2*y^3 + x*y^4 - x^3 + x*y^2 + x^6 + 3*y^6 > -{}", "0.6", "0.2"),
    ("angle of a sum", "", "", "sin(x + y) <= {}*(abs(sin(x)) + abs(sin(y)))", "1", "0.99"),
    ("factors that turn together", "", "y > 0", "(exp(x) - {}*y)*(x - log(y)) >= 0", "1", "1.01"),
    ("distance in a hypothesis", "", "abs(x - y) >= 1; w >= x^2 + y^2", "w >= {}", "1/2", "0.51"),
    (
        "nested discs",
        "",
        "r >= 0; sqrt((x - 2)^2 + y^2) <= 2",
        "sqrt((x - 2 - r)^2 + y^2) <= 2 + {}*r",
        "1",
        "0.9",
    ),
    ("guarded definedness", "", "", "x = {} or 1/x^2 > 0", "0", "1"),
]


def claim_of(integers, assumptions, text):
    return parse_claim(text, [a for a in assumptions.split(";") if a], integers=integers.split())


@pytest.mark.parametrize("row", KINDS, ids=[row[0] for row in KINDS])
def test_a_true_step_gets_a_proof_that_survives_json(row):
    _, integers, assumptions, text, true, _ = row
    claim = claim_of(integers, assumptions, text.format(true))
    outcome = prove(claim, BUDGET)
    assert outcome.verdict == "proved", outcome.open_goal
    used = Claim(tuple(claim.assumptions[i] for i in outcome.used), claim.goal)
    check_proof(used, decode_proof(encode_proof(outcome.proof)))


@pytest.mark.parametrize("row", KINDS, ids=[row[0] for row in KINDS])
def test_a_near_miss_is_refuted(row):
    _, integers, assumptions, text, _, false = row
    assert decide(claim_of(integers, assumptions, text.format(false)), BUDGET).verdict == "refuted"


@pytest.mark.parametrize("row", KINDS, ids=[row[0] for row in KINDS])
def test_a_near_miss_is_not_proved_when_samples_do_not_stop_the_search(row, monkeypatch):
    """Only the kernel's rules then stand between the strategies and a false proof."""
    for module in (plans, moves, verdicts):
        monkeypatch.setattr(module, "seems_false", lambda s: False)
    monkeypatch.setattr(moves, "fails_on_a_closer_look", lambda s: False)
    _, integers, assumptions, text, _, false = row
    assert prove(claim_of(integers, assumptions, text.format(false)), Budget(0.1, 60)).verdict == "unknown"
