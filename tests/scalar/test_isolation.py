"""No verdict depends on other threads, on earlier work, or on a library's word alone."""

import hashlib
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import flint
import pytest
from flint import arb, arb_series

from benchmarks.soaking.claims import stated
from certify.kernel.errors import Disagreement, OutOfWork, Rejected
from certify.kernel.scalar import Step, check_proof, check_witness, evident_proof, factoring, translation, work
from certify.kernel.scalar.context import EMPTY, Comparison
from certify.kernel.scalar.enclosures import coefficients, evaluate, precision
from certify.kernel.scalar.polynomials import atom as new_atom
from certify.kernel.scalar.rules import algebra
from certify.kernel.scalar.rules.boxes import enclose, holds_on
from certify.kernel.terms import REAL, arrow, make, variable
from tests.scalar.notation import atom, poly, sequent

X = atom("x")


@pytest.fixture(autouse=True)
def empty_caches():
    work.forget()
    yield
    work.forget()


def test_a_short_series_is_not_padded_with_zeros():
    with precision(64, 1):
        short = arb_series([0, 1]).cos()
    with pytest.raises(Rejected, match="shorter"):
        coefficients(short, 3)


def test_threads_do_not_share_the_length_of_a_series():
    def accepted(order):
        found, box = 0, ((X, Fraction(-3), Fraction(3)),)
        for bits in range(60, 110):
            claim = stated("-3 <= x <= 3; cos(x) > 1/2")
            proof = Step("claim", (), (Step("enclose", ((X,), (-1,), order, bits), ()),))
            with pytest.raises(Rejected, match="does not settle"):
                check_proof(claim, proof)
            found += holds_on(Comparison(poly("cos(x) - 1/2"), ">"), box, order, bits + 50)
        return found

    before, interval = (flint.ctx.prec, flint.ctx.cap), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(3) as pool:
            assert not any(pool.map(accepted, [0, 6, 12]))
    finally:
        sys.setswitchinterval(interval)
    assert (flint.ctx.prec, flint.ctx.cap) == before


def test_a_limit_is_judged_as_in_a_fresh_process():
    @work.remembered(8)
    def costly(key):
        work.spend(60)

    @work.limited_afresh(100)
    def check(*keys):
        for key in keys:
            costly(key)

    for _ in range(3):  # each attempt leaves a result in the cache
        with pytest.raises(OutOfWork):
            check("a", "b")
        check("a", "a")
        check("b")


def test_a_claim_that_is_too_large_stays_so():
    claim, attempt = stated("(x + 7)^40*(y + 7)^40 > 0"), work.limited_afresh(3_000)(translation.value)
    for _ in range(4):
        with pytest.raises(OutOfWork):
            attempt(EMPTY, claim.goal.args[0])


def test_a_derivative_of_log_gamma_is_enclosed_where_its_argument_is_stationary():
    psi = new_atom("lgamma", (poly("1 + x^2"),), 1).poly
    with precision(64, 2):
        value, slope = coefficients(evaluate(psi, {X: arb_series([0, 1])}), 2)
        assert value.overlaps(-arb.const_euler()) and value.rad() < 1e-15 and slope == 0


@pytest.mark.parametrize(
    "use",
    [
        lambda: EMPTY.range(poly("exp(1/7) - exp(1/9) - 1/40") * poly("pi") - poly("cos(1/11)/100")),
        lambda: check_witness(stated("cos(1/13) < 0"), {}),
        lambda: enclose(sequent("1/17 <= x <= 1/16; cos(x) - x > 0"), (X,), (-1,), 2, 64),
    ],
    ids=["a closed term", "a witness", "a box"],
)
def test_a_disagreement_with_mpmath_is_never_swallowed(monkeypatch, use):
    monkeypatch.setattr("mpmath.libmp.mpf_cos", lambda x, bits: x)
    with pytest.raises(Disagreement):
        use()


def test_wrong_factors_are_noticed(monkeypatch):
    class Faulty:
        @staticmethod
        def get(names):
            return Faulty

        @staticmethod
        def from_dict(rows):
            return flint.fmpq_mpoly_ctx.get(("x", 1)).from_dict({(2,): 1, (0,): -1})

    p = poly("x^2 + 1")
    monkeypatch.setattr(factoring, "fmpq_mpoly_ctx", Faulty)
    with pytest.raises(Disagreement, match="multiply back"):
        factoring.factor(p)


def test_wrong_prime_factors_are_noticed(monkeypatch):
    monkeypatch.setattr(factoring, "fmpz", lambda n: flint.fmpz(n + 1))
    with pytest.raises(Disagreement, match="multiply back"):
        factoring.prime_powers(12)


def test_wrong_square_free_factors_are_noticed(monkeypatch):
    class Faulty(flint.fmpq_poly):
        def factor_squarefree(self):
            return 1, [(flint.fmpq_poly([0, 1]), 2)]

    monkeypatch.setattr(algebra, "fmpq_poly", Faulty)
    with pytest.raises(Disagreement, match="multiply back"):
        algebra.sturm(sequent("x^2 - 1 >= 0"))


def test_two_terms_whose_digests_share_a_half_are_not_confused(monkeypatch):
    class Colliding:
        def __init__(self, data):
            self.digest = hashlib.sha256(data).hexdigest()

        def hexdigest(self):
            return "0" * 32 + self.digest[32:]

    monkeypatch.setattr(translation, "sha256", Colliding)
    monkeypatch.setattr(translation, "_DIGESTS", {})
    f, g = (make("apply", variable(name, arrow(REAL, REAL)), variable("x")) for name in ("one", "other"))
    claim = stated("0 = 0")._replace(goal=make("eq", f, g))
    with pytest.raises(Rejected, match="one name"):
        check_proof(claim, evident_proof(claim))
    translation.skeleton.cache_clear()
