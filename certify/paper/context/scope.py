"""What holds where, for a whole paper."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import groupby

from ..structure.blocks import Outline
from ..structure.model import Block, Clause, Kind
from . import standing
from .argument import Argument
from .lines import bare_words
from .prose import Property, properties
from .statements import parts

_NAMED_TERM = re.compile(r"\\(?:emph|textit|textbf)\{([^{}$]{6,60})\}")


class Context:
    def __init__(self, outline: Outline, clauses: Sequence[Clause]) -> None:
        self.outline, self.text, self.clauses = outline, outline.text, clauses
        self.labelled: dict[str, list[Clause]] = {}
        for clause in clauses:
            for label in clause.labels:
                self.labelled.setdefault(label, []).append(clause)
        self.displays = [formula for formula in outline.formulas if formula.displayed]
        self.parts = cache(parts)
        self.argument = cache(self._argument)
        self.properties = cache(self._properties)

    def _argument(self, block: Block) -> Argument:
        return Argument(self, block)

    def _properties(self, block: Block) -> list[Property]:
        sentences = groupby(block.clauses, key=lambda clause: clause.sentence)
        return [found for _, group in sentences for found in properties([c for c in group if not c.aside] or [])]

    @cached_property
    def standing(self) -> dict[str, list[Clause]]:
        """The definitions and the ranges that the text gives outside its statements and proofs, by their letter."""
        found: dict[str, list[Clause]] = {}
        for clause in self.clauses:
            if head := standing.subject(clause):
                found.setdefault(head, []).append(clause)
        return found

    @cached_property
    def assumptions(self) -> list[Block]:
        return [block for block in self.outline.blocks if block.kind is Kind.ASSUMPTION]

    @cached_property
    def terms(self) -> list[tuple[str, Block]]:
        """The names that definitions and assumptions introduce, such as "strong growth"."""
        found = []
        for block in self.outline.blocks:
            if block.kind in (Kind.DEFINITION, Kind.ASSUMPTION) or (block.kind is Kind.STATEMENT and block.title):
                named = _NAMED_TERM.findall(self.text, block.start, block.end) if block.kind is Kind.DEFINITION else []
                for name in [block.title, *named]:
                    words = bare_words(re.sub(r"\$[^$]*\$|\\\(.*?\\\)", " ", name))
                    words = re.sub(r" (condition|property|assumption|inequality|lemma)$", "", words)
                    if len(words) >= 8 and (" " in words or block.kind is not Kind.STATEMENT) and "ref" not in words:
                        found.append((words, block))
        return found
