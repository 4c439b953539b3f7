"""The long runs beyond scalars: the oracle knows right from wrong, and each run notices an unsound kernel."""

import random

import pytest

from benchmarks.soaking import wide
from benchmarks.soaking.verdicts import Fault
from certify.kernel.logic import analysis, theorem
from certify.kernel.models import symbols
from certify.language.claims import read_claim


def judged(claim, **declared):
    return wide.judge_proof(random.Random(0), read_claim(claim, declared=declared).claim)


@pytest.mark.parametrize(
    ("true", "false", "declared"),
    [
        (r"\|u + v\| \le \|u\| + \|v\|", r"\|u + v\| < \|u\| + \|v\|", {"u": "vec", "v": "vec"}),
        (r"\|A\| \le \|A\|_F", r"\|A\|_F \le \|A\|", {"A": "mat"}),
        (r"\mathbb{E}[X]^2 \le \mathbb{E}[X^2]", r"\mathbb{E}[X] \le \mathbb{E}[X^2]", {"X": "random real"}),
        (r"\int_0^1 x^{-1/2} \, dx = 2", r"\int_0^1 x^{-1} \, dx \ge 0", {}),
        (r"\sum_{k=1}^\infty k^{-2} = \pi^2/6", r"\sum_{k=1}^\infty k^{-1} \ge 0", {}),
        (r"\sup_{x > 0} \frac{x}{x + 1} = 1", r"\max_{x > 0} \frac{x}{x + 1} = 1", {}),
        (r"\lim_{x \to 0^+} \frac{|x|}{x} = 1", r"\lim_{x \to 0} \frac{|x|}{x} = 1", {}),
    ],
)
def test_the_oracle_tells_a_claim_from_its_near_miss(true, false, declared):
    assert judged(true, **declared) == "proved"
    with pytest.raises(Fault):
        judged(false, **declared)


def outcomes(run, families, size):
    return {run(random.Random(seed), families) for seed in range(size)}


@pytest.mark.parametrize("family", ["vectors", "limits"])
def test_a_slice_of_the_claims(family):
    assert outcomes(wide.decided, [family], 10) >= {"proved", "refuted"}


def test_the_claims_notice_a_wrong_norm_in_models(monkeypatch):
    monkeypatch.setitem(symbols.SYMBOLS, "norm", symbols.SYMBOLS["norm_one"])
    with pytest.raises(Fault, match="refuted"):
        outcomes(wide.decided, ["vectors"], 60)


@pytest.mark.parametrize(
    ("family", "owner", "check", "verdict"),
    [("vectors", theorem, "check_witness", "refuted"), ("limits", analysis.Approach, "tends_to_zero", "proved")],
)
def test_the_forgeries_notice_a_lost_check(monkeypatch, family, owner, check, verdict):
    monkeypatch.setattr(wide, "ORIGINALS", 6)
    assert "rejected" in outcomes(wide.forged, [family], 100)
    monkeypatch.setattr(owner, check, lambda *_: True)
    with pytest.raises(Fault, match=f"^{verdict}"):
        outcomes(wide.forged, [family], 400)
