"""Proving the lemmas that a theorem turns out to use, each once."""

from __future__ import annotations

import json
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ..bundled import LIBRARY
from ..kernel.certificate import base_trust, establish, replayed
from ..kernel.errors import Rejected
from ..kernel.logic.encoding import encode_development
from ..kernel.logic.rules import Fact
from ..kernel.logic.statement import Library, Statement
from ..kernel.logic.theorem import Development, Judgement, judge, with_definitions
from ..kernel.terms import Claim, Term
from ..language.modules import Lemma, bundled_library, library_modules
from ..language.outline import Outline, walk
from ..search.logic import Context, Prover, Stuck
from .checking import Checker
from .options import Options
from .results import Check
from .shown import faithful
from .walking import Block

STORED = LIBRARY / "stored"  # the proofs of the library's derived lemmas, a file for each module


class Part(NamedTuple):
    """A theorem, a lemma or a gap that has been run and judged."""

    judgement: Judgement
    checks: tuple[Check, ...]
    encoded: Any
    uses: tuple[Lemma, ...]


_PROVED: WeakKeyDictionary[Lemma, Part] = WeakKeyDictionary()  # the library's modules stay loaded from file to file


@cache
def _stored_lines(module: str) -> dict[str, str]:
    path = STORED / f"{module}.txt"
    lines = path.read_text(encoding="utf-8").splitlines() if path.is_file() else []
    return dict(line.partition(" ")[::2] for line in lines)


def stored_proof(lemma: Lemma) -> tuple[list[str], Any] | None:
    """The names of the lemmas that the proof uses, and the encoded proof."""
    file = Path(lemma.file)
    line = _stored_lines(file.stem).get(lemma.name) if file.parent == LIBRARY else None
    return tuple(json.loads(line)) if line else None


@cache
def _whole_library() -> Library:
    """Asked for once a process, since a batch would look at every file of the library again for each claim."""
    return bundled_library()


@lru_cache(maxsize=1 << 12)
def derived_lemma(formula: Term) -> Lemma | None:
    """The library's lemma with this statement. Those that the methods have used are read already, so they go first."""
    lemmas = [lemma for module in library_modules() for lemma in module.lemmas]
    lemmas.sort(key=lambda lemma: "stated" not in vars(lemma))
    return next((lemma for lemma in lemmas if lemma.formula.plain is formula), None)


class Run:
    """One statement on its way to being judged."""

    def __init__(
        self, shelf: Shelf, file: str, outline: Outline, statement: Statement, methods_first: bool = False
    ) -> None:
        self.shelf, self.statement, self.line = shelf, statement, outline.line
        asked = [hint.lemma for item in walk(outline.items) for hint in item.hints if hint.lemma]
        unasked = [lemma for lemma in outline.lemmas if lemma.role != "lemma"]
        self.lemmas = {lemma.formula.plain: lemma for lemma in (*unasked, *asked)}
        self.used: dict[Lemma, None] = {}
        prover = Prover(unasked, shelf.options.cache, shelf.options.thorough)
        # The methods are built on the library's lemmas, so they cannot serve to prove them.
        open_library = None if Path(file).resolve().parent == LIBRARY and file else shelf.open_library
        self.checker = Checker(
            file, statement, prover, shelf.trust, self.establish, shelf.options, open_library, methods_first
        )
        self.checker.lemma_names = {formula: lemma.name for formula, lemma in self.lemmas.items()}
        self.block = Block(self.checker, Context())
        self.block.context.names.update(statement.variables)
        self.block.run(outline.items)

    def establish(self, fact: Fact) -> None:
        """Prove the lemmas that the fact rests on, whether the file imports them or not."""
        base, needed = self.shelf.library.lemmas, []
        for formula in fact.lemmas:
            if formula in base:
                self.checker.lemma_names.setdefault(formula, base[formula].name)
            elif lemma := self.lemmas.get(formula) or derived_lemma(formula):
                self.checker.lemma_names.setdefault(formula, lemma.name)
                needed.append(lemma)
        for lemma in sorted(needed, key=lambda lemma: lemma.name):
            if lemma not in self.used:
                self.used[lemma] = None
                self.shelf.prove(lemma)

    def development(self, contradiction: Fact | None = None) -> Development:
        development = Development(self.statement, tuple(self.checker.evidence), self.checker.example, contradiction)
        return with_definitions(development, self._shown_defined)

    def _shown_defined(self, claim: Claim) -> Fact | None:
        context = Context()
        for assumption in claim.assumptions:
            context.assume(assumption)
        try:
            fact = self.checker.prover.prove(claim.goal, context, (), self.shelf.options.seconds)
        except Stuck:
            return None
        self.establish(fact)
        return fact if fact.lemmas <= self.shelf.trust.keys() else None

    def judged(self, contradiction: Fact | None = None) -> Part:
        development = self.development(contradiction)
        judgement = judge(development, self.shelf.trust, self.shelf.library)
        return Part(judgement, tuple(self.block.checks), encode_development(development), tuple(self.used))


class Shelf:
    """The lemmas of one audit, each after those that it uses."""

    def __init__(self, library: Library, options: Options) -> None:
        self.library, self.options = library, options
        self.trust = base_trust(library)
        self.parts: dict[Lemma, Part] = {}

    def open_library(self) -> None:
        """From now on, any lemma of the bundled library may be used."""
        if not self.library.lemmas:
            self.library = _whole_library()
            self.trust.update(base_trust(self.library))

    def prove_lemmas_of(self, fact: Fact) -> None:
        """Prove the library's derived lemmas that the fact rests on."""
        derived = (derived_lemma(formula) for formula in fact.lemmas if formula not in self.trust)
        for lemma in sorted(filter(None, derived), key=lambda lemma: lemma.name):
            self.prove(lemma)

    def replayed(self, lemma: Lemma) -> Part | None:
        """The lemma's stored proof, if the kernel accepts it for the lemma as it now stands."""
        try:
            if not (stored := stored_proof(lemma)):
                return None
            uses, development = tuple(lemma.scope.lemmas[name] for name in stored[0]), replayed(json.dumps(stored[1]))
            if development.statement.lines[-1] != lemma.stated or development.statement.title != lemma.name:
                return None
            for used in uses:
                self.prove(used)
            judgement = judge(development, self.trust, self.library)
        except (Rejected, LookupError, TypeError, ValueError):
            return None
        return Part(judgement, (), stored[1], uses) if judgement.verdict == "proved" else None

    def prove(self, lemma: Lemma, search: bool = False) -> Part:
        """With `search`, no stored proof is used, and so the result has the lemma's checks."""
        if lemma not in self.parts:
            part = _PROVED.get(lemma) or (None if search else self.replayed(lemma))
            part = part or Run(self, lemma.file, faithful(lemma.outline), lemma.outline.statement).judged()
            if any(reference.base for reference in part.judgement.trusted):
                self.open_library()
            for used in part.uses:
                self.prove(used)
            if part.judgement.verdict == "proved":
                _PROVED[lemma] = part
            establish(part.judgement, self.trust)
            self.parts[lemma] = part
        return self.parts[lemma]
