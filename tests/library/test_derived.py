"""The lemmas that the library proves from its base."""

import re
from pathlib import Path
from weakref import WeakKeyDictionary

import pytest

from certify.audit import lemmas as shelving
from certify.audit.lemmas import Shelf
from certify.audit.options import Options
from certify.language.modules import bundled_library, library_modules

MODULES = {Path(module.file).stem: module for module in library_modules()}
BASE = sorted(name for name in MODULES if name.startswith("base"))
DERIVED = sorted(MODULES.keys() - BASE)


def test_manual_lists_every_module_and_exactly_the_trusted_lemmas():
    manual = (Path(__file__).parents[2] / "docs" / "library.md").read_text(encoding="utf-8")
    assert [name for name in MODULES if f"| `{name}` |" not in manual] == []
    section = manual.partition("## The trusted base")[2].partition("\n## ")[0]
    listed = re.findall(r"`(\w+)`", section)
    assert sorted(listed) == sorted(lemma.name for name in BASE for lemma in MODULES[name].lemmas)


@pytest.mark.parametrize("name", DERIVED)
def test_module_trusts_nothing_and_its_stored_proofs_are_current(name):
    shelf, lemmas = Shelf(bundled_library(), Options()), MODULES[name].lemmas
    assert [lemma.name for lemma in lemmas if lemma.source] == []
    assert [lemma.name for lemma in lemmas if shelf.replayed(lemma) is None] == []


@pytest.mark.parametrize("name", DERIVED)
def test_module_is_proved_from_its_source(name, monkeypatch):
    """The stored proofs are only a cache: the search must be able to find each again."""
    monkeypatch.setattr(shelving, "_PROVED", WeakKeyDictionary())
    shelf = Shelf(bundled_library(), Options())
    verdicts = {lemma.name: shelf.prove(lemma, search=True).judgement.verdict for lemma in MODULES[name].lemmas}
    assert [lemma for lemma, verdict in verdicts.items() if verdict != "proved"] == []
