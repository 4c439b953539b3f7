"""Risk bounds, the simulation, and the instances of an audit. The constants here are test inputs."""

import pickle
from dataclasses import replace
from decimal import Decimal
from math import e, log

import numpy as np
import pytest

from certify.kernel.certificate import certificate_text, verify
from certify.kernel.terms import variable
from certify.language import InputError, parse_term
from certify.sparse.design import certify_design
from certify.sparse.instances import check_instances, prepare_instances
from certify.sparse.matrix import Matrix
from certify.sparse.questions import minimax_file
from certify.sparse.results import StatedBounds
from certify.sparse.risk import decimal_bound, stated_bounds, with_risk
from certify.sparse.simulation import chi_square_tail, least_squares, simulate


def term(text):
    return parse_term(text, {name: variable(name) for name in ("a0", "A0", "sigma", "k", "d", "n")})


def constants(c="a0/(500*A0)", C="51"):
    return StatedBounds("theorem.proof", term(f"{c}*sigma^2*k*log(d/k)/n"), term(f"{C}*sigma^2*k*log(e*d/k)/n"))


@pytest.fixture(scope="module")
def prepared():
    return pickle.loads(pickle.dumps(prepare_instances()))


@pytest.fixture(scope="module")
def instances(prepared):
    return check_instances(term("log2(3*sqrt(3)/4)"), prepared)


DIAGONAL = Matrix("X", [[2, 0, 0], [0, 2, 0], [0, 0, 4]], 1)


@pytest.mark.parametrize(("text", "low", "high"), [("1/3", "0.333333", "0.333334"), ("1000", "1000", "1000")])
def test_decimals_are_rounded_outward(text, low, high):
    assert (decimal_bound(term(text), False), decimal_bound(term(text), True)) == (Decimal(low), Decimal(high))


def test_the_bounds_are_those_that_the_theorem_states(tmp_path):
    text = minimax_file(covariance=False).read_text(encoding="utf-8")
    (tmp_path / "other.proof").write_text(text.replace("0.293*a0/A0", "a0/(40*A0)").replace("C = 9.62", "C = 13"))
    risk = with_risk(certify_design(DIAGONAL, 1), stated_bounds(tmp_path / "other.proof"), "0.5").risk
    low, high = 1 / 40 / 4 * 0.25 * log(3) / 3, 13 * 0.25 * log(3 * e) / 3
    assert low * (1 - 1e-5) < risk.low <= low
    assert high <= risk.high < high * (1 + 1e-5)


def test_a_covariance_has_only_a_lower_bound():
    design = certify_design(DIAGONAL, 1, covariance=True)
    risk = with_risk(design, stated_bounds(minimax_file(covariance=True)), samples=100).risk
    assert float(risk.low) == pytest.approx(0.293 / 2 * log(3) / 100, rel=1e-5)
    assert risk.upper is None and risk.high is None


def test_no_bound_is_given_outside_the_theorems_hypotheses():
    assert with_risk(certify_design(DIAGONAL, 2), constants()).risk is None
    risk = with_risk(certify_design(Matrix("X", [[1, 1]], 1), 1), constants()).risk
    assert risk.lower is None and risk.low == 0 < risk.high


@pytest.mark.parametrize("options", [{"sigma": s} for s in ("0", "-1", "nan", "inf", "one")] + [{"samples": 5}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        with_risk(certify_design(DIAGONAL, 1), constants(), **options)


def test_every_small_packing_is_checked_against_c1(instances):
    assert [(p.d, p.k) for p in instances.packings] == [(d, k) for d in range(13) for k in range(1, d // 2 + 1)]
    assert {(p.d, p.k) for p in instances.packings if p.bites} == {(10, 5), (11, 5), (12, 5), (12, 6)}
    assert all(p.z3_words == len(p.words) and p.certificate["c1"] == "0.3775" for p in instances.packings)
    assert instances.passed


def test_every_certificate_verifies(instances):
    verdicts = [verify(certificate_text(payload)).verdict for payload in instances.certificates.values()]
    assert verdicts == ["proved"] * 37


def test_too_large_a_c1_fails_the_audit(prepared):
    failed = check_instances(term("1.01"), prepared)
    assert not failed.passed
    assert not failed.packings[0].large_enough


@pytest.mark.parametrize("wrong", [constants(c="100"), constants(C="1/10")])
def test_a_false_constant_fails_the_simulation(prepared, wrong):
    spoiled = prepared._replace(design=with_risk(prepared.design, wrong))
    risk, *others = check_instances(term("1/8"), spoiled).simulation.experiments
    assert not risk.passed
    assert all(experiment.passed for experiment in others)


def test_a_false_eigenvalue_fails_the_decoding(instances):
    design = replace(instances.design, kappa_plus=replace(instances.design.kappa_plus, high=Decimal("0.01")))
    packing = next(p for p in instances.packings if (p.d, p.k) == (design.d, design.k))
    assert not simulate(design, packing).experiments[1].passed
    assert simulate(instances.design, packing) == instances.simulation


def test_a_heavier_tail_fails_against_laurent_massart():
    rng = np.random.default_rng(0)
    assert chi_square_tail(rng.chisquare(4, 5000), 4).passed
    assert not chi_square_tail(3 * rng.chisquare(4, 5000), 4).passed


def test_least_squares_beats_every_support():
    rng = np.random.default_rng(0)
    x, y = rng.standard_normal((7, 5)), rng.standard_normal((6, 7))
    for response, estimate in zip(y, least_squares(x, y, 2), strict=True):
        best = min(np.linalg.lstsq(x[:, [i, j]], response)[1][0] for i in range(5) for j in range(i))
        assert np.count_nonzero(estimate) == 2
        assert np.sum((response - x @ estimate) ** 2) == pytest.approx(best)
