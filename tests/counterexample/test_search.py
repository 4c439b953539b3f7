"""The search for counterexamples: one claim for each kind of hiding place, and the witness that a reader should see."""

import random
import subprocess
import sys

import pytest

from certify.kernel.printing import show
from certify.kernel.scalar import check_witness
from certify.kernel.scalar.translation import sequents
from certify.kernel.terms import FALSE, REAL, Claim, arrow, make, number, variable
from certify.language import parse_claim, parse_term
from certify.search.counterexample import find_witness


def claim_of(text):
    """`text` is "assumption; assumption |- goal". The names d, k, m and n are integers."""
    assumptions, _, goal = text.rpartition("|-")
    return parse_claim(goal, [a for a in assumptions.split(";") if a], integers="dkmn")


def search(claim, effort, hints=()):
    """The first witness up to this effort, as text. It is read back and checked again, as a user would."""
    for level in range(effort + 1):
        point = find_witness(claim, level, 600, hints)
        if point is not None:
            check_witness(claim, {v: parse_term(show(x), {}) for v, x in point.items()})
            return ", ".join(f"{v.name} = {show(x)}" for v, x in point.items())
    return None


@pytest.mark.parametrize(
    ("effort", "text", "witness"),
    [
        (0, "x/x = 1", "x = 0"),
        (0, "x^2 >= x", "x = 1/2"),
        (0, "log(1 + 1e-30) <= 0", ""),
        (0, "2 <= k <= n; r = a + b; a <= n |- 4.3*k <= 5*sqrt(k*n*log(n))", "a = 0, b = 0, k = 2, n = 2, r = 0"),
        (0, "0 <= x <= 0.4143 |- sqrt(2)*x/(1 - x) < 1", "x = 0.4143"),
        (0, "0 <= x <= 2^(-52) |- exp(x) <= 1 + 2^(-52)", "x = 2^(-52)"),
        (0, "abs(x) <= 0.4 |- -x - log(1 - 2*x)/2 <= 2*x^2", "x = 2/5"),
        (0, "n >= 1; 0 < p < 1; t = sqrt(log(1/p)/n) |- 2*exp(-n*t^2) <= p", "n = 1, p = 1/2, t = sqrt(log(2))"),
        (0, "2^x = 3 |- x < 1", "x = log(3)/log(2)"),
        (0, "x^3 = -2 |- x > 0", "x = -2^(1/3)"),
        (0, "x > 0 |- sum(1/i, i, 1, 1000) <= 7*x", "x = 1"),
        (1, "x^2 = 2 |- x > 1", "x = -sqrt(2)"),
        (1, "x^2 = 3 or x^2 = 5 |- x < 2", "x = sqrt(5)"),
        (1, "sin(x) = 1/2 |- x < 1", "x = 5*pi/6"),
        (1, "0 <= x <= 2 |- tan(x)^2 >= 0", "x = pi/2"),
        (1, "1/(exp(x) - 3) != 0", "x = log(3)"),
        (1, "n >= 1 |- sum(1/(i - 77)^2, i, 1, n) > 0", "n = 100"),
        (1, "x > 0 |- log(x) <= x/e - 1e-30", "x = e"),
        (1, "x > 0 |- x*log(x) > -1/e", "x = 1/e"),
        (1, "0 <= x <= 1 |- 2*exp(-10^40*(x - 3/7)^2) < 1", "x = 3/7"),
        (1, "x + y + z = 1; x > 0; y > 0; z > 0 |- x*y*z < 1/27", "x = 1/3, y = 1/3, z = 1/3"),
        (1, "d >= 2 |- log(sum(binomial(d, j), j, 0, 2)) <= 1.99*log(e*d)", "d = 1e120"),
        (1, "n >= 3 |- log(log(n)) <= 10", "n = 10^10000"),
        (1, "0 < x < 1 |- log(1/(1 - x)) <= 300", "x = 1 - 1e-150"),
        (1, "n >= 1; m >= 1 |- n^2 - 61*m^2 != 1", "m = 226153980, n = 1766319049"),
        (1, "n >= 1 |- abs(sin(n)) > 1e-5", "n = 208341"),
        (2, "x^2 + y^2 <= 1 |- 3*x + 4*y < 5", "x = 3/5, y = 4/5"),
        (2, "0 <= x <= 1 |- x + 2*exp(-10^20*(x - 0.123)^2) <= 1.5", "x = 0.123"),
        (2, "0 < x < 1; k = ceil(e/x) |- k*x > e", "k = 3, x = e/3"),
        (2, "n >= 1 |- sum(1/i^2, i, 1, n) <= 1.644", "n = 2000"),
    ],
)
def test_the_roundest_witness_is_found(effort, text, witness):
    assert search(claim_of(text), effort) == witness


@pytest.mark.parametrize(
    "text",
    [
        "x < y; y < x + 1e-40 |- x*y <= 5",
        "x*exp(x) <= y; y*log(y) <= 10; y > 1 |- x <= 1.39",
        "100*(y - x^2)^2 + (1.7 - x)^2 > 1e-8",
        "0 < p < 1; 0 < q < 1 |- p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2.002*(p - q)^2",
        "x^2 + y^2 = 1; x*y = 1/4 |- x < y",
        "(x + y + z + 1)^10000 >= 1; y >= 0 |- x > 1",
        "k >= 2; m >= 2 |- k*m != 10403",
    ],
)
def test_a_thin_or_awkward_failure_is_found(text):
    assert search(claim_of(text), 2)


@pytest.mark.parametrize(
    "text",
    [
        "tanh(x) < 1",
        "x > 0 |- sqrt(1 - exp(-x)) < 1 - exp(-x)/2",
        "x > 0 |- log(x) <= x/e",
        "n >= 1; m >= 1 |- n^2 != 2*m^2",
        "x > 1; x < 0 |- x = 5",
        "cos(x) = x |- x < 0",
    ],
)
def test_nothing_is_reported_where_no_witness_can_be_confirmed(text):
    assert search(claim_of(text), 1) is None


def test_a_hint_leads_to_a_point_that_is_otherwise_hidden():
    claim = claim_of("0 <= x <= 1 |- x + 2/(1 + 10^60*(atan(x) - atan(0.3141592))^2) <= 1.5")
    assert search(claim, 2, sequents(claim_of("x >= 0.3141592 |- x < 2"))) == "x = 0.3141592"


def test_a_claim_about_an_unknown_function_has_no_witness():
    f = variable("f", arrow(REAL, REAL))
    assert search(Claim((), make("gt", make("apply", f, number(0)), number(0))), 2) is None


def test_the_clock_stops_the_search():
    assert find_witness(claim_of("x^2 >= x"), 2, -1) is None


def planted(seed, size):
    """Equations and bounds in a chain, as citations give them, that are known to have a solution."""
    chance = random.Random(seed)
    values = {f"x{i}": chance.uniform(0.1, 0.9) for i in range(4)}
    facts = [f"0 < {name} < 1" for name in values]
    for i in range(4, size):
        (a, x), (b, y) = chance.sample(list(values.items())[-8:], 2)
        text, value = chance.choice([(f"{a} + {b}/3", x + y / 3), (f"sqrt({a}*{b})", (x * y) ** 0.5)])
        relation, factor = chance.choice([("=", 1), ("<=", 0.7), (">", 1.3)])
        values[f"x{i}"] = value * factor
        facts += [f"0 < x{i} {relation} {text}", f"x{i} {'<' if value * factor < x else '>='} {a}"][: 1 + i % 2]
    return facts


@pytest.mark.parametrize("seed", range(4))
def test_a_long_chain_of_assumptions_is_met(seed):
    assert search(Claim(parse_claim("0 = 0", planted(seed, 40)).assumptions, FALSE), 2)


def test_the_witness_does_not_depend_on_the_hash_seed():
    program = (
        "from certify.language import parse_claim; from certify.search.counterexample import find_witness;"
        f"print(find_witness(parse_claim('x19 < 7*x3', {planted(1, 20)}), 1, float('inf')))"
    )
    runs = [subprocess.check_output([sys.executable, "-c", program], env={"PYTHONHASHSEED": s}) for s in "12"]
    assert runs[0] == runs[1] != b"None\n"


def test_a_very_long_value_from_z3_is_read():
    import z3

    from certify.search.counterexample.smt import _choice

    assert _choice(z3.RealVal("1" + "0" * 5000 + "/3")) * 3 == 10**5000
