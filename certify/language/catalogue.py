"""Searching the library's lemmas by words."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from ..kernel.printing import show
from .modules import Lemma, library_modules


def lemma_text(lemma: Lemma) -> str:
    """The heading, the hypotheses and the conclusion, with the abbreviations that these use."""
    kept: list[str] = []
    for line in reversed([lemma.sentence, *lemma.sentence.block]):
        text = " ".join(re.split(r'\s(?:by\s|from\s+")', line.text)[0].split())
        used = line.keyword == "let" and re.split(r"\W", text)[0] in re.findall(r"\w+", " ".join(kept))
        if used or line is lemma.sentence or line.keyword in ("assume", "conclude"):
            kept.append(f"{line.keyword} {text}")
    return "\n".join(reversed(kept))


def module_of(lemma: Lemma) -> str:
    return Path(lemma.file).stem


def lemma_json(lemma: Lemma) -> dict[str, object]:
    place = {"name": lemma.name, "module": module_of(lemma), "line": lemma.line}
    content = {"text": lemma_text(lemma), "statement": show(lemma.formula), "prose": lemma.prose}
    return place | content | {"source": lemma.source, "trusted": bool(lemma.source)}


def _letters(text: str) -> str:
    """So that `Cauchy-Schwarz` finds `cauchy_schwarz`."""
    return re.sub(r"[\s_-]+", " ", text.casefold())


def _mentions(text: str, words: Sequence[str]) -> bool:
    return all(_letters(word) in _letters(text) for word in words)


def lemmas_mentioning(words: Sequence[str], only_trusted: bool = False) -> list[Lemma]:
    """Those that have the words in their name come first."""
    lemmas = [lemma for module in library_modules() for lemma in module.lemmas if lemma.source or not only_trusted]
    lemmas = [x for x in lemmas if _mentions(f"{module_of(x)} {lemma_text(x)} {x.prose} {x.source}", words)]
    whole = _letters(" ".join(words))
    return sorted(lemmas, key=lambda lemma: (_letters(lemma.name) != whole, not _mentions(lemma.name, words)))
