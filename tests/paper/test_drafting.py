"""A draft states each lemma with its own hypotheses and its own conclusion."""

import pytest

import certify
from certify.language.errors import InputError
from certify.paper.drafting import draft


@pytest.fixture
def checked(written, tmp_path):
    def check(text, label=None):
        path = tmp_path / "draft.proof"
        path.write_text(draft(written(text).paper, label), encoding="utf-8")
        return certify.check(path, timeout=2)

    return check


TWO_LEMMAS = r"""\begin{lemma}\label{small} Let $0 < x < 1$. Then \[ x^2 \le x \] \end{lemma}
    \begin{lemma}\label{any} Let $x > 0$. Then \[ x^3 \le x \] \end{lemma}"""


def test_hypotheses_are_not_pooled(checked):
    assert checked(TWO_LEMMAS).verdict == "refuted"
    assert checked(TWO_LEMMAS, "small").verdict == "proved"
    assert checked(TWO_LEMMAS, "any").verdict == "refuted"


def test_lemmas_may_contradict_each_others_hypotheses(checked):
    lemma = r"\begin{lemma} Let $N %s$. Then \[ %s \] \end{lemma}"
    assert checked(lemma % (r"\le 6", r"N \le 7") + lemma % ("> 9", r"N^2 \le 5")).verdict == "refuted"


@pytest.mark.parametrize("words", ["Our goal is to prove that", "Suppose that"])
def test_what_a_proof_aims_at_or_supposes_is_not_assumed(checked, words):
    theorem = r"\begin{theorem} Let $x > 0$. Then \[ x^2 \le x \] \end{theorem}"
    assert (
        checked(theorem + rf"\begin{{proof}} {words} $x \le 1$. \[ x^2 \le x \cdot 1 \] \end{{proof}}").verdict
        == "refuted"
    )


def test_a_lemma_whose_claim_is_unread_is_not_proved(checked):
    with pytest.raises(InputError, match="nothing to check"):
        checked(r"\begin{theorem} Then \[ n^2 \approx n \] \end{theorem} \begin{proof} \[ n \le n + 1 \] \end{proof}")


def test_vectors_sums_and_means_are_kept(checked, written):
    text = r"""\begin{lemma} Let $\mathbb{E}\|g_i\|^2 \le 1$ for all $i$. Then
        \[ \sum_{i=1}^3 \mathbb{E}\|2 g_i\|^2 \le 12. \] \end{lemma}"""
    assert "conclude sum(mean(P, fun w : 'outcome: norm(2*g(i, w))^2), i, 1, 3) <= 12" in draft(written(text).paper)
    assert checked(text).verdict != "refuted"


def test_an_unknown_label_is_refused(written):
    with pytest.raises(InputError, match="did you mean `small`"):
        draft(written(TWO_LEMMAS).paper, "smal")
