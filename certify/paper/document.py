"""A paper that has been read: its displays and links, and on demand the reading of each link."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from certify.language.errors import InputError, did_you_mean

from . import edits, links
from .context.scope import Context
from .declarations import Declaration, declaration
from .model import Edit, Link, Place, Reading, Unread
from .reading.claims import Claim
from .reading.expressions import Unreadable
from .reading.notation import Survey
from .source.expansion import SUFFIX, expand
from .structure.blocks import Outline
from .structure.chains import Chains
from .structure.model import Block, Kind
from .structure.roles import assign_roles
from .structure.tokens import SIGNS


class Paper:
    def __init__(self, main: Path, replaced: Mapping[str, str]) -> None:
        self.main = main
        self.text = expand(main, replaced)
        outline = Outline(self.text.text)
        clauses = Chains(outline).clauses
        assign_roles(clauses)
        self.context = Context(outline, clauses)
        self.displays, self.links, self.origins = links.collect(self.text, self.context)
        self.survey = Survey(self.context, list(self._declarations()))
        self.claim = lru_cache(maxsize=8)(self._make_claim)
        self.read = lru_cache(maxsize=8)(self._read)
        self.missing = self.text.missing

    @property
    def files(self) -> list[Path]:
        """All that the reading depends on. The last, which holds declarations, may not exist."""
        return [*(self.main.parent / name for name in self.text.files.texts), self.main.with_suffix(SUFFIX)]

    def at(self, file: str, line: int) -> list[Link]:
        return [link for link in self.links if link.place.line == line and Path(link.place.file) == Path(file)]

    def _read(self, link: Link) -> Reading | Unread:
        try:
            return self.claim(link.number).reading()
        except Unreadable as why:
            return Unread(why.reason, why.declaration)
        except RecursionError:
            return Unread("it is nested too deeply")

    def reread(self, link: Link, edit: Edit) -> Reading | Unread:
        """The link after an edit, with the same facts and the same variables."""
        reading = self.read(link)
        if isinstance(reading, Unread):
            return reading
        found = self.claim(link.number).edited(edit.left, SIGNS[edit.relation], edit.right)
        if found is None:
            return Unread("the edited link cannot be read")
        supplied = tuple(dict.fromkeys((*reading.supplied, *found[1])))
        return reading._replace(goal=found[0], supplied=supplied, from_start=None)

    def _labelled(self, label: str, place: Place) -> Block:
        labelled = self.context.outline.labelled
        if label not in labelled:
            raise InputError(f"nothing has the label `{label[:40]}`", *place, did_you_mean(label, labelled))
        return labelled[label]

    def _make_claim(self, number: int) -> Claim:
        clause, index = self.origins[number]
        return Claim(self.survey.notation(clause.formula.block), clause, index, self.text.place)

    def _declarations(self) -> Iterator[tuple[Block | None, Declaration]]:
        """One that stands in a statement or a proof holds there, and any other in the whole paper."""
        for offset, place, text in self.text.declarations:
            if found := re.match(r"in\s+(.+?):\s+", text):
                yield self._labelled(found[1], place), declaration(text[found.end() :], place)
                continue
            around = [b for b in self.context.outline.blocks if b.start <= offset <= b.end]
            local = [block for block in around if block.kind in (Kind.PROOF, Kind.STATEMENT)]
            yield local[-1] if local else None, declaration(text, place)

    def edits(self, link: Link) -> list[Edit]:
        clause, index = self.origins[link.number]
        argument = self.context.argument(clause.formula.block)
        before = [c for c in argument.clauses[: argument.position[clause]] if c.signs and c.formula.displayed]
        earlier = [side for c in before[-2:] for side in (c.sides[0], c.sides[-1])] + clause.sides[:index][-1:]
        return edits.edits(clause, index, earlier[::-1], self.text.place)


def read_paper(main: Path | str, replaced: Mapping[str, str] | None = None) -> Paper:
    """`replaced` gives the text of some files, by their names relative to the main file's folder."""
    return Paper(Path(main), replaced or {})
