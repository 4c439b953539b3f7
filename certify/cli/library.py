"""The command `library`."""

from __future__ import annotations

import sys
import textwrap
from argparse import Namespace
from itertools import groupby

from certify.cli.output import print_json
from certify.language.catalogue import lemma_json, lemma_text, lemmas_mentioning, module_of
from certify.language.modules import Lemma
from certify.tasks import PROVED

WIDTH = 110


def _wrapped(text: str) -> str:
    return textwrap.fill(text, WIDTH, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)


def _in_full(lemma: Lemma) -> str:
    standing = f"trusted, from {lemma.source}" if lemma.source else "proved from the trusted lemmas"
    lines = [_wrapped(text) for text in (lemma.prose, *lemma_text(lemma).splitlines(), standing) if text]
    return "\n".join([f"{lemma.name}  (import {module_of(lemma)})", *lines])


def _index(lemmas: list[Lemma]) -> str:
    lines = []
    for module, group in groupby(lemmas, key=module_of):
        lines += [f"import {module}", _wrapped(", ".join(lemma.name + "*" * bool(lemma.source) for lemma in group))]
    trusted = sum(bool(lemma.source) for lemma in lemmas)
    summary = (
        f"{len(lemmas)} lemmas, of which {trusted} are trusted (*). `certify library WORD` shows their statements."
    )
    return "\n".join([*lines, "", summary])


def library(given: Namespace) -> int:
    words = given.words
    lemmas = lemmas_mentioning(words, given.trusted)
    if given.json:
        print_json({"lemmas": [*map(lemma_json, lemmas)]})
    elif not lemmas:
        print("no lemma mentions all of these words: `certify library` lists them all", file=sys.stderr)
    else:
        print("\n\n".join(map(_in_full, lemmas)) if words or given.trusted else _index(lemmas))
    return PROVED
