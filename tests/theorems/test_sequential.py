"""The theorems on random variables over time: short, proved from base lemmas, and refuted by a model once spoiled."""

import pytest

from certify.audit.options import Options
from certify.audit.running import run
from certify.bundled import PROOFS
from certify.language.modules import read_text

# Each with a base lemma that its proof cannot do without.
THEOREMS = {"azuma_hoeffding": "tower", "stochastic_gradient": "tower", "ucb": "independent_factors"}
OPTIONS = Options(cache={})


def audited(name, old="", new=""):
    path = PROOFS / f"{name}.proof"
    text = path.read_text(encoding="utf-8")
    assert not old or text.count(old) == 1
    return run(read_text(text.replace(old, new), path.name, path), options=OPTIONS)


@pytest.mark.parametrize(("name", "lemma"), THEOREMS.items())
def test_is_proved_in_sixty_lines_and_cites_nothing(name, lemma):
    theorem = audited(name)
    assert theorem.verdict == "proved"
    assert not theorem.citations
    assert lemma in {used.name for used in theorem.lemmas}
    assert len((PROOFS / f"{name}.proof").read_text(encoding="utf-8").splitlines()) <= 60
    assert theorem.example is not None


SPOILED = [
    ("azuma_hoeffding", "<= exp(-t^2/(2*V(n)))", "<= exp(-2*t^2/V(n))", "upper"),
    ("stochastic_gradient", r"\frac{RG}{\sqrt{T}}", r"\frac{RG}{4\sqrt{T}}", "rate"),
    ("ucb", "sum(4*log(n)/Delta(a) + 3*Delta(a), a, 2, K)", "Delta(2)/2", "regret"),
]


@pytest.mark.parametrize(("name", "old", "new", "label"), SPOILED)
def test_a_conclusion_that_claims_too_much_is_refuted_by_a_model(name, old, new, label):
    theorem = audited(name, old, new)
    (fault,) = [check for check in theorem.checks if check.verdict in ("refuted", "unknown")]
    assert (fault.label, fault.verdict) == (label, "refuted")
    assert fault.model
