"""A paper that has been read: its displays and links, and on demand the reading of each link."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from . import edits, links
from .context.scope import Context
from .model import Edit, Link, Reading, Unread
from .source.expansion import expand
from .structure.blocks import Outline
from .structure.chains import Chains
from .structure.roles import assign_roles


class Paper:
    def __init__(self, main: Path, replaced: Mapping[str, str]) -> None:
        self.main = main
        self.text = expand(main, replaced)
        outline = Outline(self.text.text)
        clauses = Chains(outline).clauses
        assign_roles(clauses)
        self.context = Context(outline, clauses)
        self.displays, self.links, self._origins = links.collect(self.text, self.context)
        self.missing = self.text.missing

    @property
    def files(self) -> list[Path]:
        """All that the reading depends on."""
        return [self.main.parent / name for name in self.text.files.texts]

    def at(self, file: str, line: int) -> list[Link]:
        return [link for link in self.links if link.place.line == line and Path(link.place.file) == Path(file)]

    def read(self, link: Link) -> Reading | Unread:
        return Unread("formulas are not read yet")

    def edits(self, link: Link) -> list[Edit]:
        return edits.edits(*self._origins[link.number], self.text.place)


def read_paper(main: Path | str, replaced: Mapping[str, str] | None = None) -> Paper:
    """`replaced` gives the text of some files, by their names relative to the main file's folder."""
    return Paper(Path(main), replaced or {})
