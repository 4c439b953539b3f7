"""Whole files: their imports, sorts, symbols, definitions and lemmas, and the bundled library."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..bundled import LIBRARY
from ..files import may_read
from ..kernel.certificate import Expected
from ..kernel.logic.statement import Library, Reference, derived_in
from ..kernel.printing import is_name
from ..kernel.terms import Term, substitute
from .errors import InputError, did_you_mean
from .layout import MAX_FILE, Sentence, sentences
from .meanings import Abbreviation, Meaning
from .outline import Lemma as Lemma
from .outline import Outline
from .scope import Phrase, Scope
from .setting import Setting
from .signature import declared_sort, declared_symbol
from .statements import GapBlocks, Implied, LemmaBlocks, TheoremBlocks

MAX_IMPORTS = 40  # nested

_WORD = re.compile(r"(?<![\w\\{])\w+")


def _lemma(name: str, sentence: Sentence, scope: Scope) -> Lemma:
    return Lemma(name, sentence, scope, lambda proof: LemmaBlocks(sentence, scope.inner(), proof).outline())


class ProofFile(NamedTuple):
    file: str
    theorem: Outline  # without lines in a file of lemmas alone
    gaps: tuple[Outline, ...]
    lemmas: tuple[Lemma, ...]  # its own
    imports: tuple[Path, ...]  # direct and indirect
    exports: Scope

    def expected(self) -> Expected:
        """What a certificate for this file must state."""
        known = self.exports.lemmas
        gaps, own = [gap.statement for gap in self.gaps], [lemma.outline.statement for lemma in self.lemmas]
        return Expected(self.theorem.statement, gaps, own, lambda name: known[name].stated if name in known else None)


class _Place(NamedTuple):
    """Where a text comes from, and the modules that are being read, or have been, on the way to it."""

    file: str
    folder: Path | None
    importers: Sequence[Path]
    loaded: dict[Path, ProofFile]


def _read(text: str, place: _Place) -> ProofFile:
    reader = _FileReader(text, place, Implied())
    proof = reader.read()
    implied = reader.blocks.found_implied()
    return _FileReader(text, place, implied).read() if any(implied) else proof


class _FileReader:
    def __init__(self, text: str, place: _Place, implied: Implied) -> None:
        self.text, (self.file, self.folder, self.importers, self.loaded) = text, place
        self.words = set(_WORD.findall(text)) if self.folder != LIBRARY else set()
        self.exports = Scope()
        self.scope = self.exports.inner()
        self.scope.setting = Setting(self.words)
        self.blocks = TheoremBlocks(self.scope, implied, self.declaration)
        self.heading: tuple[str, int, str] | None = None
        self.gaps: list[Outline] = []
        self.lemmas: list[Lemma] = []
        self.imports: dict[Path, None] = {}

    def read(self) -> ProofFile:
        outline = self.blocks.outline(sentences(self.file, self.text))
        title, line, prose = self.heading or ("", 0, "")
        outline = outline._replace(statement=outline.statement._replace(title=title), line=line, prose=prose)
        return ProofFile(self.file, outline, tuple(self.gaps), tuple(self.lemmas), tuple(self.imports), self.exports)

    def declaration(self, sentence: Sentence) -> bool:
        """Read a statement that is no step of the theorem, and say whether this was one."""
        keyword = "lemma" if sentence.keyword in ("routine", "rewrite") else sentence.keyword
        read = getattr(self, f"declare_{keyword}", None)
        if read:
            read(sentence)
        return read is not None

    def declare_theorem(self, sentence: Sentence) -> None:
        if self.heading:
            raise sentence.error("a file holds one theorem", "start another file, or write `step` for a heading")
        phrase = Phrase(sentence, self.scope)
        self.heading = phrase.string("a title"), sentence.line, "\n".join(sentence.prose)
        phrase.parser.finish()

    def declare_gap(self, sentence: Sentence) -> None:
        blocks = GapBlocks(self.blocks, Setting(self.words), Implied())
        gap = blocks.gap(sentence)
        implied = blocks.found_implied(blocks.outer)
        self.gaps.append(GapBlocks(self.blocks, Setting(self.words), implied).gap(sentence) if any(implied) else gap)

    def closed_scope(self) -> Scope:
        """What a lemma or a definition sees: no fixed variable, and a constant only if it is a given number."""
        scope, values = Scope(), dict[Term, Term]()
        scope.sorts, scope.symbols = dict(self.exports.sorts), dict(self.exports.symbols)
        scope.lemmas = dict(self.exports.lemmas)
        scope.names.update(self.exports.names)
        for var, value, parameters, _ in self.blocks.constants:
            if value and not parameters and not derived_in(var, tuple(self.blocks.constants)):
                scope.names[var.name] = values[var] = substitute(value, values)
        return scope.inner()

    def declare_lemma(self, sentence: Sentence) -> None:
        pattern = r"\s*([^\W\d]\w*'*)" if sentence.keyword == "lemma" else r"\s+lemma\s+([^\W\d]\w*'*)"
        if not (found := re.match(pattern, sentence.text)) or not is_name(found[1]):
            start = "lemma" if sentence.keyword == "lemma" else f"{sentence.keyword} lemma"
            raise sentence.error("a lemma needs a name", f"write `{start} name(x : real): formula`")
        if found[1] in self.exports.lemmas:
            other = self.exports.lemmas[found[1]]
            raise sentence.error(f"there is already a lemma `{found[1]}`, in {other.file}:{other.line}", "rename it")
        self.lemmas.append(_lemma(found[1], sentence, self.closed_scope()))
        self.exports.lemmas[found[1]] = self.lemmas[-1]

    def declare_define(self, sentence: Sentence) -> None:
        phrase = Phrase(sentence, self.closed_scope())
        token = phrase.parser.next
        if token.text in self.scope.names:
            raise phrase.error(token, f"`{token.text}` is already declared", "choose another name")
        name, (parameters, body, _) = phrase.abbreviation()
        self.exports.names[name] = Abbreviation(parameters, body, general=True)
        self.require_nothing_hidden(sentence)

    def require_nothing_hidden(self, sentence: Sentence) -> None:
        """A reader who knows the library must be able to trust its names."""
        if self.folder != LIBRARY:
            for name in sorted(self.exports.symbols.keys() & self.exports.names.keys()):
                raise sentence.error(f"a definition of `{name}` would hide the library's", "give it another name")

    def library_phrase(self, sentence: Sentence) -> Phrase:
        if self.folder != LIBRARY:
            fix = "use `fix f : real -> real`, and assume what you need of it"
            raise sentence.error(f"only the bundled library declares a `{sentence.keyword}`", fix)
        return Phrase(sentence, self.scope)

    def declare_sort(self, sentence: Sentence) -> None:
        name, count = declared_sort(self.library_phrase(sentence).parser)
        if name in self.exports.sorts:
            raise sentence.error(f"there is already a sort `{name}`")
        self.exports.sorts[name] = count

    def declare_symbol(self, sentence: Sentence) -> None:
        symbol = declared_symbol(self.library_phrase(sentence).parser)
        if symbol.name in self.exports.symbols and symbol.name not in ("+", "*", "zero"):
            raise sentence.error(f"there is already a symbol `{symbol.name}`")
        self.add_symbols(symbol.name, [symbol])

    def add_symbols(self, name: str, symbols: Sequence[Term]) -> None:
        self.exports.symbols[name] = tuple(dict.fromkeys([*self.exports.symbols.get(name, ()), *symbols]))

    def declare_import(self, sentence: Sentence) -> None:
        phrase = Phrase(sentence, self.scope)
        for token in phrase.parser.listed(lambda: phrase.parser.expect("name", "a module", "write `import name`")):
            folders = [LIBRARY] if self.folder is None else [self.folder, LIBRARY]
            files = [folder / f"{token.text[:200]}.proof" for folder in folders]
            paths = [file.resolve() for file in files if _is_module(file)]
            path = next((path for path in paths if [path] != self.importers[-1:]), paths[0] if paths else None)
            if path is None:
                known = [path.stem for folder in folders for path in folder.glob("*.proof") if _is_module(path)]
                fix = did_you_mean(token.text, known, f"put {token.text[:200]}.proof beside this file")
                raise phrase.error(token, f"there is no module `{token.text[:200]}`", fix)
            if path != paths[-1]:
                message = f"the module `{token.text}` beside this file would hide the library's"
                raise phrase.error(token, message, f"rename {token.text}.proof")
            if path in self.importers:
                cycle = " -> ".join(p.stem for p in (*self.importers[self.importers.index(path) :], path))
                raise phrase.error(
                    token, f"the imports form a cycle: {cycle}", "move what they share into a third file"
                )
            if len(self.importers) > MAX_IMPORTS:
                raise phrase.error(token, f"imports may nest at most {MAX_IMPORTS} deep")
            module = _load(path, self.importers, self.loaded)
            self.imports.update(dict.fromkeys((*module.imports, path)))
            self.merge(module.exports, phrase)
            self.require_nothing_hidden(sentence)
        phrase.parser.finish()

    def merge(self, other: Scope, phrase: Phrase) -> None:
        self.exports.sorts.update(other.sorts)
        for name, symbols in other.symbols.items():
            self.add_symbols(name, symbols)
        meaning: Meaning | Lemma
        for name, meaning in other.names.items():
            if self.exports.names.setdefault(name, meaning) != meaning:
                raise phrase.sentence.error(f"two modules define `{name}`", "rename one")
        for name, meaning in other.lemmas.items():
            if self.exports.lemmas.setdefault(name, meaning) is not meaning:
                raise phrase.sentence.error(f"two modules have a lemma `{name}`", "rename one")


def _is_module(path: Path) -> bool:
    return path.is_file() if path.parent == LIBRARY else may_read(path)


def _text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as stream:
            text = stream.read(MAX_FILE + 1)
    except OSError as why:
        raise InputError(f"cannot read this file: {why.strerror}", str(path)) from None
    except UnicodeDecodeError:
        raise InputError("this file is not UTF-8 text", str(path), fix="save it as UTF-8") from None
    if "\0" in text:
        raise InputError("this file is not UTF-8 text", str(path), fix="save it as UTF-8")
    return text


@lru_cache(maxsize=1)
def _library_modules(stamp: object) -> dict[Path, ProofFile]:
    """The library's modules that have been read. They are kept for as long as no file of it changes."""
    return {}


def _library_stamp() -> tuple[tuple[Path, int], ...]:
    return tuple((path, path.stat().st_mtime_ns) for path in sorted(LIBRARY.glob("*.proof")))


def _load(path: Path, importers: Sequence[Path], loaded: dict[Path, ProofFile]) -> ProofFile:
    if path.parent == LIBRARY:
        loaded = _library_modules(_library_stamp())
    if path not in loaded:
        loaded[path] = _read(_text(path), _Place(str(path), path.parent, [*importers, path], loaded))
    return loaded[path]


def read_text(text: str, file: str = "<text>", path: Path | None = None) -> ProofFile:
    """Read a whole proof. Imports are looked for beside `path`, if it is given, and then in the library."""
    try:
        proof = _read(text, _Place(file, path and path.parent, [path] if path else [], {}))
        for lemma in proof.lemmas:
            _ = lemma.outline
    except InputError as why:
        if not re.match(r"\s*>(?!=)", why.text):
            raise
        fix = "; ".join(filter(None, ["if this is prose, put it directly under `step` or `theorem`", why.fix]))
        raise InputError(why.message, why.file, why.line, why.column, fix, why.text) from None
    checks = [line for line in proof.theorem.statement.lines if line.kind != "assume"]
    if not (checks or proof.lemmas or proof.gaps or proof.exports.names or proof.exports.symbols):
        raise InputError("there is nothing to check in this file", file, fix="add a `have`, a `conclude` or a `lemma`")
    return proof


def read_file(path: str | Path) -> ProofFile:
    return read_text(_text(Path(path)), str(path), Path(path).resolve())


def library_modules() -> list[ProofFile]:
    return [_load(path, [], {}) for path, _ in _library_stamp()]


def bundled_library() -> Library:
    """The trusted base: the library's sorts and symbols, and those of its lemmas that have a source."""
    return _base(_library_stamp())


@lru_cache(maxsize=1)
def _base(stamp: object) -> Library:
    modules = library_modules()
    sorts = {name: count for module in modules for name, count in module.exports.sorts.items()}
    symbols = [symbol for module in modules for group in module.exports.symbols.values() for symbol in group]
    trusted = [lemma for module in modules for lemma in module.lemmas if lemma.source]
    lemmas = {lemma.formula.plain: Reference(lemma.name, lemma.formula, lemma.source, True) for lemma in trusted}
    return Library(sorts, tuple(dict.fromkeys(symbols)), lemmas)
