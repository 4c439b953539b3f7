"""Proofs of the library's lemmas, kept so that they need not be searched for on every run.

They are no more trusted than any other proof: the kernel checks each one that is used, and one that is missing, stale
or rejected is searched for afresh. `python -m certify.audit.stored [MODULE...]` writes them again.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from ..files import write_whole
from ..language.modules import bundled_library, library_modules
from .lemmas import STORED, Shelf
from .options import Options


def store(modules: Sequence[str] = ()) -> list[str]:
    """Prove and store each derived lemma of these modules, or of all, whose stored proof does not serve.

    Gives the names of those that are not proved.
    """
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
            texts[STORED / f"{Path(module.file).stem}.txt"] = "".join(lines)
    write_whole(texts)
    return failed


if __name__ == "__main__":
    unproved = store(sys.argv[1:])
    sys.exit(f"not proved: {', '.join(unproved)}" if unproved else 0)
