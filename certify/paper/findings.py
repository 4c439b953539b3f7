"""The audit of a paper, as text and numbers. The process that shows it needs neither the reader nor the prover."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from .model import Display, Edit, Link, Place


class Formula(NamedTuple):
    plain: str
    latex: str


class Use(NamedTuple):
    """A line of the paper that a verdict rests on."""

    place: Place
    why: str
    latex: str  # as the paper has it
    read_as: Formula


class Patch(NamedTuple):
    """A change to the source: at `place`, `old` becomes `new`."""

    place: Place
    old: str
    new: str


class Finding(NamedTuple):
    """A `judging.Step` with its terms printed. Its fields mean what they mean there."""

    link: Link
    verdict: str
    reason: str = ""
    read_as: Formula | None = None
    symbols: tuple[tuple[Formula, str, str], ...] = ()  # each name in `read_as`, the paper's LaTeX for it, and its sort
    notes: tuple[str, ...] = ()
    uses: tuple[Use, ...] = ()
    understood: tuple[Formula, ...] = ()
    presumed: tuple[Formula, ...] = ()
    lemmas: tuple[str, ...] = ()
    needs: Formula | None = None
    witness: tuple[tuple[str, str], ...] = ()
    sides: tuple[str, str] | None = None
    corrected: Formula | None = None
    correction: Edit | None = None
    patch: Patch | None = None  # it makes the correction, unless that lies inside a macro
    declaration: str = ""
    certificate: str = ""  # the text of its file
    correction_certificate: str = ""
    seconds: float = 0.0


class Source(NamedTuple):
    """A paper's files as they were at one moment, so that every worker reads the same paper."""

    main: Path
    texts: Mapping[str, str]  # by their names relative to the main file's folder
    digest: str

    def path(self, place: Place) -> str:
        """The place as an editor in the current folder would open it."""
        return f"{self.main.parent / place.file}:{place.line}:{place.column}"

    def line(self, place: Place) -> str:
        return self.texts[place.file].split("\n", place.line)[place.line - 1]


class Contents(NamedTuple):
    source: Source
    displays: tuple[Display, ...]
    links: tuple[Link, ...]
    sign_ends: tuple[int, ...]  # for each link, where its relation sign ends in the LaTeX of its display
    missing: tuple[tuple[Place, str], ...]  # files that the paper includes and that were not found
    files: tuple[Path, ...]  # all that the reading depends on


class PaperAudit(NamedTuple):
    contents: Contents
    findings: tuple[Finding, ...]  # in the paper's order
    at: str = ""  # the line whose links alone were judged, if any
    unjudged: int = 0  # links that are `open` only because the run was interrupted
    reused: int = 0  # links whose reading is as it was in an earlier run

    def having(self, verdict: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict == verdict]
