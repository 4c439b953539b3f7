"""Proofs of the library's lemmas, kept so that they need not be searched for on every run.

They are no more trusted than any other proof: the kernel checks each one that is used, and one that is missing, stale
or rejected is searched for afresh. `python -m certify.audit.stored [MODULE...]` writes them again.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ..bundled import LIBRARY
from ..files import write_whole
from ..language.modules import Lemma, bundled_library, library_modules

FOLDER = LIBRARY / "stored"


@cache
def _lines(module: str) -> dict[str, str]:
    path = FOLDER / f"{module}.txt"
    lines = path.read_text(encoding="utf-8").splitlines() if path.is_file() else []
    return dict(line.partition(" ")[::2] for line in lines)


def stored_proof(lemma: Lemma) -> tuple[list[str], Any] | None:
    """The names of the lemmas that the proof uses, and the encoded proof."""
    file = Path(lemma.file)
    line = _lines(file.stem).get(lemma.name) if file.parent == LIBRARY else None
    return tuple(json.loads(line)) if line else None


def store(modules: Sequence[str] = ()) -> list[str]:
    """Prove and store each derived lemma of these modules, or of all, whose stored proof does not serve.

    Gives the names of those that are not proved.
    """
    from .checking import Options
    from .lemmas import Shelf

    shelf, texts, failed = Shelf(bundled_library(), Options(thorough=True)), {}, []
    named = {Path(module.file).stem: module for module in library_modules()}
    wanted = [Path(name).stem for name in modules] or list(named)
    if unknown := [name for name in wanted if name not in named]:
        sys.exit(f"the library has no module {unknown[0]}")
    for module in (named[name] for name in wanted):
        lines = []
        for lemma in (lemma for lemma in module.lemmas if not lemma.source):
            part = shelf.prove(lemma)
            if part.judgement.verdict != "proved":
                failed.append(lemma.name)
                continue
            entry = [[used.name for used in part.uses], part.encoded]
            lines.append(f"{lemma.name} {json.dumps(entry, separators=(',', ':'))}\n")
        if lines:
            texts[FOLDER / f"{Path(module.file).stem}.txt"] = "".join(lines)
    write_whole(texts)
    return failed


if __name__ == "__main__":
    unproved = store(sys.argv[1:])
    sys.exit(f"not proved: {', '.join(unproved)}" if unproved else 0)
