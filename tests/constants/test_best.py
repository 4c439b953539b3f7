"""The best constant in one claim: its value, its limit, and the certificate of both."""

import pytest

from certify.audit.constants import best_constant
from certify.kernel.certificate import certificate_text, verify
from certify.kernel.printing import show
from certify.kernel.terms import number, substitute
from certify.language import InputError
from certify.numeric.balls import number_of, values_at


def best(claim, *assumptions, integers="", name="C", direction="minimize"):
    return best_constant(name, claim, assumptions, integers.split(), direction, 20.0)


def largest(claim, *assumptions, **options):
    return best(claim, *assumptions, name="c", direction="maximize", **options)


def fails_at(result, constant):
    """Whether the reported family, at this constant, meets the assumptions and breaks the claim."""
    chosen = {result.constant: constant}
    values = values_at({var: substitute(x, chosen) for var, x in result.family.items()} | chosen)
    return all(map(values.holds, result.claim.assumptions)) and values.holds(result.claim.goal) is False


@pytest.mark.parametrize(
    ("claim", "assumptions", "integers", "value"),
    [
        ("2*k + 2*sqrt(2*k*v) + 2*v <= C*(k + v)", "1 <= k <= d/2, v > 0", "k d", "2 + sqrt(2)"),
        ("4*(k + 2*k*log(e*d/k) + 1) <= C*k*log(e*d/k)", "1 <= k <= d/2", "k d", "8 + 8/(1 + log(2))"),
        ("log(x) <= C*sqrt(x)", "x > 0", "", "2/e"),  # interior, at an irrational point
        ("log(n) <= C*n", "n >= 1", "n", "log(3)/3"),  # at an integer, below the real optimum
        ("exp(x) <= 1 + x + C*x^2", "|x| <= 1", "", "e - 2"),  # on the boundary
        ("min(x, 1) <= C*x/(1 + x)", "x >= 0", "", "2"),  # at a kink
        ("z <= sqrt(C*x)", "x > 0, z <= sqrt(3*x)", "", "3"),  # squaring must not count negative z
        ("x = C*y", "x = 2*y, y > 0", "", "2"),
        ("x >= 1 => log(x) <= C*x^2", "x > 0", "", "1/(2*e)"),
        ("x <= C", "x <= 3, C >= 5", "", "5"),  # the condition on the constant binds
        ("3*x <= C", "0 <= x <= 1.5", "C", "5"),
    ],
)
def test_an_attained_optimum_is_exact(claim, assumptions, integers, value):
    result = best(claim, assumptions, integers=integers)
    assert (result.verdict, show(result.value), result.exact) == ("proved", value, True)


@pytest.mark.parametrize(
    ("claim", "assumptions", "integers", "value"),
    [
        ("x/(1 + x) <= C", "x > 0", "", "1"),
        ("exp(x) <= 1 + x + C*x^2", "x <= 0", "", "1/2"),
        ("(1 + 1/n)^n <= C", "n >= 1", "n", "e"),
        ("ceil(x) <= C*x", "x >= 1", "", "2"),
        ("sum(1/i^2, i, 1, n) <= C", "n >= 1", "n", "pi^2/6"),
        ("2*exp(-2*n*t^2) <= delta", "n >= C*log(2/delta)/t^2, 0 < t < 1, 0 < delta < 1", "n", "1/2"),
    ],
)
def test_an_optimum_that_is_only_approached_comes_with_its_family(claim, assumptions, integers, value):
    result = best(claim, assumptions, integers=integers)
    assert (show(result.value), result.exact) == (value, True)
    assert fails_at(result, number(number_of(result.value).mid().fmpq() * 99 / 100))


def test_maximising():
    assert show(largest("sin(x) >= c*x", "0 <= x <= pi/2").limit) == "2/pi"
    assert largest("p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= c*(p - q)^2", "0 < p < 1, 0 < q < 1").limit is number(
        2
    )


@pytest.mark.parametrize(
    ("claim", "assumptions", "optimum"),
    [
        ("log(1 + x) <= C*sqrt(x)", "x >= 0", 0.80474234255),
        ("x <= C*(1 + x) + C^3", "0 <= x <= 1", 0.45339765152),  # the constant cannot be isolated
    ],
)
def test_without_a_closed_form_the_two_sides_agree_to_six_digits(claim, assumptions, optimum):
    result = best(claim, assumptions)
    assert optimum * (1 - 1e-6) < float(result.limit.data) < optimum < float(result.value.data) < optimum * (1 + 1e-6)


def test_a_strict_claim_has_no_best_value():
    result = best("x < C", "x <= 1")
    assert (show(result.value), show(result.limit)) == ("1.000001", "1")


@pytest.mark.parametrize(
    ("claim", "assumptions", "integers"),
    [
        ("log(e*d/k) <= C*log(d/k)", "1 <= k < d", "k d"),
        ("log(e*d/k) <= C*log(d/k)", "1 <= k < d", ""),
        ("log(log(n)) <= C", "n >= 3", "n"),
        ("1/(x - 1)^2 <= C", "x != 1", ""),
        ("p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) <= C*(p - q)^2", "0 < p < 1, 0 < q < 1", ""),
    ],
)
def test_when_no_constant_works_the_family_breaks_each(claim, assumptions, integers):
    result = best(claim, assumptions, integers=integers)
    assert (result.verdict, result.value) == ("refuted", None)
    assert fails_at(result, number(1)) and fails_at(result, number(2))


def test_a_claim_that_is_undefined_somewhere_has_no_constant():
    assert best("log(x) <= C", "x <= 1").verdict == "refuted"


def test_a_condition_on_the_constant_is_an_obligation():
    assert largest("x^2 >= c*x", "x > 0").value is number(0)
    assert largest("x^2 >= c*x", "x > 0", "c > 0").verdict == "refuted"


def test_a_value_that_empties_the_assumptions_is_no_solution():
    result = largest("x <= 0", "c <= x <= 1")
    assert result.verdict != "proved" and result.value is None
    assert best("x <= C", "x > 1", "x < 0").verdict == "vacuous"


def test_a_limit_holds_for_every_constant_beyond_it():
    """3 works and 2.999999 fails, but 1 works too."""
    result = best("(C - 1)^2*(C - 3) >= 0")
    assert result.value is result.limit is number(1)
    result = best("2/C <= 1")
    assert (result.value, result.limit) == (number(2), None) and "works too" in result.reason


def test_the_wrong_direction_is_pointed_out():
    result = largest("x <= c*x^2", "x >= 1")
    assert result.limit is None and "minimize" in result.reason


def test_the_certificate_states_both_sides():
    checked = verify(certificate_text(best("x/(1 + x) <= C", "x > 0").certificate))
    works, fails = (line for line in checked.statement if line.startswith("conclude"))
    assert checked.verdict == "proved" and works == "conclude works: x/(1 + x) <= 1"
    assert fails.startswith("conclude fails: forall C : real: C < 1 => ")


def test_a_proved_value_is_announced_before_its_limit_is_sought():
    seen = []
    best_constant("C", "x <= C", ["x <= 2"], [], "minimize", 5.0, seen.append)
    assert [(b.verdict, b.value, b.limit) for b in seen] == [("proved", number(2), None)]


@pytest.mark.parametrize("claim", ["x ≲ 1 + x^2", r"x \lesssim 1+x^2", "x <~ 1 + x^2", "1 + x^2 ≳ x"])
def test_up_to_a_constant(claim):
    assert show(best(claim).value) == "1/2"


def test_up_to_a_constant_that_is_maximised_must_be_positive():
    assert show(largest("x ≳ log(x)", "x > 1").value) == "e"
    assert largest("1 ≳ x", "x > 1").verdict == "refuted"


@pytest.mark.parametrize(
    ("name", "claim", "least"),
    [
        ("n", "2^n >= n^3 for n large enough", 10),  # it also holds at n = 1
        ("N", "for all sufficiently large n, n >= 10*log(n)", 36),
        ("N", "n^2 >= n, for large n.", 1),
    ],
)
def test_large_enough_gives_the_least_threshold(name, claim, least):
    assert best(claim, "n >= 1", integers="n", name=name).value is number(least)


def test_large_enough_may_never_be():
    assert best("n^2 <= 100*n for n large enough", integers="n", name="n").verdict == "refuted"


def test_both_notations_together():
    result = best("n ≲ n*log(n) for n large enough", "n >= 1", integers="n")
    assert (show(result.value), show(result.claim.assumptions[-1])) == ("1/log(2)", "n >= 2")


@pytest.mark.parametrize(
    ("name", "claim", "direction", "message"),
    [
        ("C", "x <= c*x", "minimize", "does not mention `C`"),
        ("x <= C", "C", "minimize", "cannot be a constant's name"),
        ("C", "x ≲ C*y", "minimize", "hides another constant"),
        ("C", "x ≲ y <= z", "minimize", "must be one comparison"),
        ("N", "n >= 3 for m large enough", "minimize", "no variable `m`"),
        ("N", "n >= 3 for n large enough", "maximize", "best when it is least"),
    ],
)
def test_bad_questions_are_refused(name, claim, direction, message):
    with pytest.raises(InputError, match=message):
        best(claim, name=name, direction=direction)
