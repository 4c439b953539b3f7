"""What a worker does for the audit of a paper. It reads the paper once, and then judges one link at each call."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from pathlib import Path

from certify.kernel.certificate import certificate_text
from certify.kernel.describing import with_positive_parts
from certify.kernel.printing import show, show_sort
from certify.kernel.terms import Term
from certify.language.latex import to_latex
from certify.language.presentation import readable, readable_sort

from .document import Paper, read_paper
from .findings import Contents, Finding, Formula, Patch, Source, Use
from .judging import Step, judge_link
from .model import Edit, Link, Place, Unread

_TOKEN = re.compile(r"\\[A-Za-z]+|\\?.")
_SIZE = re.compile(r"\\(left|[bB]igg?l?)\s*$")  # nothing may come between it and its bracket
_open: dict[str, Paper] = {}  # the one paper that this process holds, by its source's digest


def _digest(parts: Iterable[object]) -> str:
    return blake2b(repr(list(parts)).encode(errors="backslashreplace"), digest_size=16).hexdigest()


def _sign_end(paper: Paper, link: Link) -> int:
    clause, index = paper.origins[link.number]
    return len(paper.text.text[clause.formula.start : clause.signs[index].end].lstrip())


def read(main: Path) -> Contents:
    paper = read_paper(main)
    texts = dict(paper.text.files.texts)
    source = Source(main, texts, _digest([main, texts, paper.text.declarations]))
    _open.clear()
    _open[source.digest] = paper
    sign_ends = tuple(_sign_end(paper, link) for link in paper.links)
    return Contents(source, (*paper.displays,), (*paper.links,), sign_ends, (*paper.missing,), (*paper.files,))


def load(source: Source) -> None:
    _open.clear()
    _open[source.digest] = read_paper(source.main, source.texts)


def _finding(step: Step, with_certificates: bool) -> Finding:
    context = [*step.presumed, *(fact.formula for fact in step.uses)]

    def formula(term: Term) -> Formula:
        term = with_positive_parts(term)
        return Formula(readable(term, context), to_latex(term, context))

    def text(certificate: Mapping[str, object] | None) -> str:
        return certificate_text(certificate) if certificate and with_certificates else ""

    shown = [term for term in (step.goal, step.needs, *(fact.formula for fact in step.uses)) if term is not None]
    variables = sorted({var for term in shown for var in term.free if var in step.symbols}, key=lambda var: var.name)
    return Finding(
        link=step.link,
        verdict=step.verdict,
        reason=step.reason,
        read_as=None if step.goal is None else formula(step.goal),
        symbols=tuple(
            (Formula(var.name, to_latex(var)), step.symbols[var], readable_sort(var.sort)) for var in variables
        ),
        notes=step.notes,
        uses=tuple(Use(fact.place, fact.why, fact.latex, formula(fact.formula)) for fact in step.uses),
        understood=tuple(map(formula, step.understood)),
        presumed=tuple(map(formula, step.presumed)),
        lemmas=step.lemmas,
        needs=None if step.needs is None else formula(step.needs),
        witness=step.witness,
        sides=step.sides,
        corrected=None if step.corrected is None else formula(step.corrected),
        correction=step.correction,
        declaration=step.declaration,
        certificate=text(step.certificate),
        correction_certificate=text(step.correction_certificate),
        seconds=step.seconds,
    )


def judge(digest: str, number: int, with_certificates: bool) -> Finding | None:
    """None if this process has yet to `load` the paper."""
    if not (paper := _open.get(digest)):
        return None
    return _finding(judge_link(paper, paper.links[number]), with_certificates)


def _bare(link: Link | Edit) -> str:
    return re.sub(r"[\s{}]", "", link.left + link.relation + link.right)


def patch(digest: str, number: int, edit: Edit) -> Patch | None:
    """The edit as a change to the source. The changed paper is read, since a macro may hide what a change does."""
    paper, (file, line, column) = _open[digest], edit.place
    lines = paper.text.files.texts[file].split("\n")
    text, start = lines[line - 1], column - 1
    if edit.old:
        starts = [start] if text.startswith(edit.old, start) else []
    elif edit.new.startswith("^"):  # at the end of a side, the place is that of its last token
        starts = [start, start + len(_TOKEN.findall(text[start:] + " ")[0])]
    else:
        starts = [len(_SIZE.sub("", text[:start]))]
    for start in starts:
        rest = text[start + len(edit.old) :]
        new = edit.new + " " if re.search(r"\\[A-Za-z]+$", edit.new) and rest[:1].isalpha() else edit.new
        lines[line - 1] = text[:start] + new + rest
        links = read_paper(paper.main, {**paper.text.files.texts, file: "\n".join(lines)}).links
        if number < len(links) and _bare(links[number]) == _bare(edit):
            return Patch(Place(file, line, start + 1), edit.old, new)
    return None


def _spelt(value: object, places: list[Place]) -> object:
    """A part of a reading as plain values. Its places are moved to `places`."""
    if isinstance(value, Place):
        places.append(value)
        return None
    if isinstance(value, Term):
        return show(value), sorted((var.name, show_sort(var.sort)) for var in value.free)
    if isinstance(value, Mapping):
        return sorted(repr(_spelt(item, places)) for item in value.items())
    if isinstance(value, frozenset):
        return sorted(repr(_spelt(item, places)) for item in value)
    if isinstance(value, tuple | list):
        return [_spelt(item, places) for item in value]
    return value


def fingerprint(digest: str, number: int) -> tuple[str, list[Place]] | None:
    """A key for all that a link's verdict depends on, and the places that the key leaves out. None as for `judge`."""
    if not (paper := _open.get(digest)):
        return None
    link = paper.links[number]
    reading = paper.read(link)
    edits = [] if isinstance(reading, Unread) else paper.edits(link)
    places: list[Place] = []
    return _digest([_spelt((link._replace(number=0, display=0), reading, edits), places)]), places
