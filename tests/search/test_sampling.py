"""The floating-point guide: it must find points where there are some, and never doubt a true goal."""

import numpy as np
import pytest

from certify.kernel.scalar.translation import sequents
from certify.language import parse_claim
from certify.numeric.sampling import samples
from certify.search.plans import seems_false

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # the search silences NaN in the same way


def sequent(text, assumptions="", integers=""):
    return sequents(parse_claim(text, [a for a in assumptions.split(";") if a], integers=integers.split()))[-1]


@pytest.mark.parametrize(
    "assumptions",
    [
        "x > 0; y = log(1 + x); z = y^2",
        "x > 0; y > 0; z > 0; 1/x <= y <= 1/x + 1e-6; z/y >= 1000",
        "0 < x < 1; y >= 10^6*log(1/x); z >= exp(y/10^7)",
    ],
)
def test_thin_and_distant_contexts_have_points(assumptions):
    s = sequent("x + y + z > 0", assumptions)
    points = samples(s.ctx)
    assert points.size >= 30
    assert np.isfinite(points.of(s.goal.poly)[0]).all()


@pytest.mark.parametrize(
    ("text", "assumptions", "integers"),
    [
        ("log(1 + x) >= x - x^2/2", "x >= 0", ""),  # cancellation near 0
        ("abs(sin(x)) <= abs(x)", "", ""),  # both sides exactly 0
        ("(1 - g)^2 > 0", "0 < g < 1", ""),  # rounds to 0 near 1
        ("(1 + x/n)^n <= exp(x)", "n >= 1; abs(x) <= n", "n"),  # the base rounds to 1
        ("r*p <= d", "r >= 1; m >= 1; p <= exp(m*t^3 - m*t^2); exp(m*t^3 - m*t^2) <= d/r", ""),  # overflow
        ("floor(floor(n/a)/b) = floor(n/(a*b))", "a >= 1; b >= 1", "n a b"),  # integers past 2^53
    ],
)
def test_rounding_does_not_make_a_true_goal_seem_false(text, assumptions, integers):
    assert not seems_false(sequent(text, assumptions, integers))


@pytest.mark.parametrize(
    ("text", "assumptions"),
    [("x + y > 0", "x >= 0; y >= 0"), ("log(x)^3 <= x", "x >= 1"), ("x*y <= 10^9*(x + y)", "x > 0; y > 0")],
)
def test_a_failure_at_a_corner_or_far_out_is_seen(text, assumptions):
    assert seems_false(sequent(text, assumptions))
