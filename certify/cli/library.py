"""The command `library`."""

from __future__ import annotations

import re
import sys
import textwrap
from argparse import Namespace
from itertools import groupby
from pathlib import Path

from certify.cli.output import print_json
from certify.kernel.printing import show
from certify.language.modules import Lemma, library_modules
from certify.tasks import PROVED

WIDTH = 110


def _text(lemma: Lemma) -> str:
    """The heading, the hypotheses and the conclusion, with the abbreviations that these use."""
    kept: list[str] = []
    for line in reversed([lemma.sentence, *lemma.sentence.block]):
        text = " ".join(re.split(r'\s(?:by\s|from\s+")', line.text)[0].split())
        used = line.keyword == "let" and re.split(r"\W", text)[0] in re.findall(r"\w+", " ".join(kept))
        if used or line is lemma.sentence or line.keyword in ("assume", "conclude"):
            kept.append(f"{line.keyword} {text}")
    return "\n".join(reversed(kept))


def _module(lemma: Lemma) -> str:
    return Path(lemma.file).stem


def _as_json(lemma: Lemma) -> dict[str, object]:
    place = {"name": lemma.name, "module": _module(lemma), "line": lemma.line}
    content = {"text": _text(lemma), "statement": show(lemma.formula), "prose": lemma.prose}
    return place | content | {"source": lemma.source, "trusted": bool(lemma.source)}


def _letters(text: str) -> str:
    """So that `Cauchy-Schwarz` finds `cauchy_schwarz`."""
    return re.sub(r"[\s_-]+", " ", text.casefold())


def _wrapped(text: str) -> str:
    return textwrap.fill(text, WIDTH, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)


def _in_full(lemma: Lemma) -> str:
    standing = f"trusted, from {lemma.source}" if lemma.source else "proved from the trusted lemmas"
    lines = [_wrapped(text) for text in (lemma.prose, *_text(lemma).splitlines(), standing) if text]
    return "\n".join([f"{lemma.name}  (import {_module(lemma)})", *lines])


def _index(lemmas: list[Lemma]) -> str:
    lines = []
    for module, group in groupby(lemmas, key=_module):
        lines += [f"import {module}", _wrapped(", ".join(lemma.name + "*" * bool(lemma.source) for lemma in group))]
    trusted = sum(bool(lemma.source) for lemma in lemmas)
    summary = (
        f"{len(lemmas)} lemmas, of which {trusted} are trusted (*). `certify library WORD` shows their statements."
    )
    return "\n".join([*lines, "", summary])


def _mentions(text: str, words: list[str]) -> bool:
    return all(_letters(word) in _letters(text) for word in words)


def library(given: Namespace) -> int:
    words = given.words
    lemmas = [lemma for module in library_modules() for lemma in module.lemmas if lemma.source or not given.trusted]
    lemmas = [x for x in lemmas if _mentions(f"{_module(x)} {_text(x)} {x.prose} {x.source}", words)]
    lemmas.sort(key=lambda lemma: (_letters(lemma.name) != _letters(" ".join(words)), not _mentions(lemma.name, words)))
    if given.json:
        print_json({"lemmas": [*map(_as_json, lemmas)]})
    elif not lemmas:
        print("no lemma mentions all of these words: `certify library` lists them all", file=sys.stderr)
    else:
        print("\n\n".join(map(_in_full, lemmas)) if words or given.trusted else _index(lemmas))
    return PROVED
