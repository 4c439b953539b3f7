"""The lines that a link may rest on, the most relevant first."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from ..structure.blocks import references
from ..structure.model import Block, Clause, Kind, Role
from ..structure.roles import first_sentence, last_sentence
from . import standing
from .lines import Line, Rank, bare_words, conditions_beside, stated
from .prose import Property
from .statements import Parts
from .suppositions import SUPPOSING, Suppositions

if TYPE_CHECKING:
    from .scope import Context

MAX_EARLIER = 60  # relations of the same argument that are looked at
_SAME_HYPOTHESES = re.compile(
    r"(?:assumptions|conditions|hypotheses|setting|setup|notations?) (?:of|in|as)\b[^.$]{0,60}"
)
_TAG = re.compile(r"(?<=[\s~])\(([^()\s]{1,12})\)")  # a display that is cited by its own \tag
_CAPTION = re.compile(r"\\caption\b.*")
_ACRONYM = re.compile(r"(?<![\w\\-])[\w-]*[A-Z][\w-]*[A-Z][\w-]*")
_LASTING = ("minimizer", "constant")  # properties that a symbol keeps once the text has introduced it so
_STANDING = re.compile(r"\b(assume|throughout)\b")
_SENTENCE_END = re.compile(r"[.?!]\s+(?=[A-Z\\])|\n[ \t]*\n")
_EXPLAINS = re.compile(
    r"\b(first|second|third|fourth|last|final|penultimate) (two )?(inequalit|equalit|step|line|identit|transition)"
    r"|\b(in)?equality (above )?(follows|is|holds|uses|comes)|^here\b|^(step |in )?\(\w{1,3}\)"
)


class Argument:
    """A proof, or a stretch of text with derivations in it."""

    def __init__(self, context: Context, block: Block) -> None:
        self.context, self.block = context, block
        self.statement = block if block.kind is Kind.STATEMENT else block.statement
        self.clauses = list(block.clauses)
        outer = block.parent
        is_inner = block.kind is Kind.PROOF or block.name == "Section"
        is_of_other = outer is not None and outer.name == "Section" and self.statement not in (None, outer.statement)
        if outer and outer.kind is Kind.PROOF and is_inner and not is_of_other:
            self.clauses = [c for c in context.argument(outer).clauses if c.start < block.start] + self.clauses
            self.statement = self.statement or outer.statement
        self.suppositions = Suppositions(self.clauses)
        self.position = {clause: at for at, clause in enumerate(self.clauses)}

    @cached_property
    def statements(self) -> list[Block]:
        """What is being proved, with the statement that it repeats."""
        own = [self.statement] if self.statement else []
        return own + [block.statement for block in own if block.statement]

    @cached_property
    def parts(self) -> Parts:
        found = [self.context.parts(block) for block in self.statements]
        return Parts([c for part in found for c in part.hypotheses], [c for part in found for c in part.conclusions])

    @cached_property
    def cited(self) -> list[str]:
        """The labels that the statement cites."""
        text = self.context.text
        return [label for block in self.inherited for label in references(text, block.start, block.end)]

    @cached_property
    def inherited(self) -> list[Block]:
        """The statements whose hypotheses hold here: its own, and those after "under the assumptions of"."""
        blocks, context = list(self.statements), self.context
        for block in self.statements:
            for found in _SAME_HYPOTHESES.findall(context.text, block.start, block.end):
                others = [context.outline.labelled.get(label) for label in references(found)[:1]]
                blocks += [other for other in others if other and other.kind is Kind.STATEMENT]
        return blocks

    @cached_property
    def assumptions(self) -> list[Block]:
        """Those that the statement or the proof cites, or all so far if they cite none."""
        context = self.context
        cited = [block for block in context.assumptions if block in self.cited_blocks]
        if not cited:
            return [block for block in context.assumptions if block.start < self.anchors[0]]
        words = " ".join(context.text[block.start : block.end] for block in self.inherited)
        if re.search(r"ref\{[^{}]*\}\)?\s*(-+|–|to|through)\s*[~(\w]*\\\w*ref|refrange", words):
            return [block for block in context.assumptions if cited[0].start <= block.start <= cited[-1].start]
        return cited

    @cached_property
    def anchors(self) -> list[int]:
        """The places whose notation this argument uses: where its statement first stood, and where it stands."""
        return [*(block.start for block in reversed(self.statements)), self.block.start]

    def properties(self, clause: Clause) -> list[Property]:
        """What the statement, the assumptions and the argument so far say in words."""
        context = self.context
        concluded = {conclusion.clause.sentence for conclusion in self.parts.conclusions}
        found = [p for block in self.assumptions for p in context.properties(block)]
        for block in self.inherited:
            found += [
                p
                for p in context.properties(block)
                if p.clause.role is not Role.CLAIM or (p.clause.sentence in concluded and p.parameter)
            ]
        active = {supposition.sentence for supposition in self.suppositions.under.get(clause, ())} | {clause.sentence}
        for p in context.properties(self.block):
            if p.clause.sentence <= clause.sentence + (p.clause.role is Role.REASON) and (
                p.clause.role is not Role.CASE or p.clause.sentence in active
            ):
                found.append(p)
        for block in context.outline.blocks:
            if block.kind is Kind.TEXT and block.start < self.anchors[0] and not standing.is_digression(block):
                said = context.properties(block)
                found += [p for p in said if p.name in _LASTING or _STANDING.search(last_sentence(p.clause.lead))]
        return found

    def lines(self, clause: Clause, index: int) -> list[Line]:
        """All that a link may rest on, but for the standing definitions."""
        context = self.context
        active = self.suppositions.under[clause]
        found = [*self._beside(clause, index), *self._cited_nearby(clause, index), *self._earlier(clause)]
        for supposition in reversed(active):
            if supposition.signs:
                ranges = [c for c in conditions_beside(supposition) if c.role is Role.RANGE and c not in active]
                is_range = supposition.role in (Role.RANGE, Role.CASE)
                found.append(
                    Line(supposition, supposition.role.value, Rank.SUPPOSED, () if is_range else tuple(ranges))
                )
        for block in self.inherited:
            for hypothesis in context.parts(block).hypotheses:
                is_range = hypothesis.role is Role.RANGE
                ranges = [c for c in conditions_beside(hypothesis) if c.role is Role.RANGE and not is_range]
                found.append(Line(hypothesis, "hypothesis", Rank.SUPPOSED, tuple(ranges)))
        for label in self.cited:
            found += self._citation(label, clause, Rank.SUPPOSED, by_statement=True)
        for label in references(context.text, self.block.start, clause.start)[::-1][:8]:
            found += self._citation(label, clause, Rank.EARLIER)
        said = bare_words(" ".join(context.text[block.start : block.end] for block in self.statements))
        for name, block in context.terms:
            if name in said and block.kind is not Kind.STATEMENT:
                found += stated(block, name, Rank.STANDING)
        for block in self.assumptions:
            found += stated(block, "assumption", Rank.STANDING)
        best: dict[Clause, Line] = {}
        for line in sorted(found, key=lambda line: line.rank):
            if line.clause is not clause and not self._is_to_be_proved(line.clause):
                best.setdefault(line.clause, line)
        return list(best.values())

    def _is_to_be_proved(self, clause: Clause) -> bool:
        if clause in self.position:
            return False
        return any(clause.latex == conclusion.clause.latex for conclusion in self.parts.conclusions)

    def _closed(self, earlier: Clause, clause: Clause) -> tuple[Clause, ...]:
        """The suppositions of an earlier line that are no longer in force, and the ranges beside it."""
        active = self.suppositions.under[clause]
        under = self.suppositions.under[earlier]
        return tuple(c for c in under if c not in active or (c.role is Role.RANGE and c.sentence == earlier.sentence))

    def _earlier(self, clause: Clause) -> Iterator[Line]:
        before = [c for c in self.clauses[: self.position[clause]] if c.signs][: -MAX_EARLIER - 1 : -1]
        displays, defined = 0, {c.sides[0].latex for c in self.suppositions.under[clause] if c.has_defining_form}
        for earlier in before:
            if earlier.role in (Role.CLAIM, Role.REASON):
                rank = Rank.RECENT if displays < 2 else Rank.EARLIER
                yield Line(earlier, "earlier line", rank, self._closed(earlier, clause))
            elif earlier.role is Role.DEFINITION and earlier.sides[0].latex not in defined:
                defined.add(earlier.sides[0].latex)
                yield Line(earlier, "definition", Rank.EARLIER, self._closed(earlier, clause))
            displays += earlier.formula.displayed and not earlier.aside
        for block in self.context.outline.blocks:
            is_inner = block.parent is self.block and self.block.kind is Kind.PROOF and block.end < clause.start
            if is_inner and block.kind is Kind.STATEMENT and block not in self.statements:
                yield from stated(block, block.name, Rank.EARLIER)

    def _beside(self, clause: Clause, index: int) -> Iterator[Line]:
        """The reasons and definitions that follow a display in its sentence, or in one that explains its steps."""
        explains = False
        for later in self.clauses[self.position[clause] + 1 :]:
            is_new_chain = later.formula.displayed and not later.aside and later.role in (Role.CLAIM, Role.GOAL)
            if (is_new_chain and later.formula is not clause.formula) or later.sentence > clause.sentence + 3:
                break
            if later.sentence != clause.sentence:
                explains |= bool(_EXPLAINS.search(last_sentence(later.lead)))
                if not explains or is_new_chain:
                    break
            is_own_brace = later.aside and later.start > clause.signs[index].start and later.role is not Role.DEFINITION
            is_reason = later.role in (Role.REASON, Role.DEFINITION) and not is_own_brace
            if later.signs and not is_new_chain and (is_reason or (explains and later.role is Role.CLAIM)):
                yield Line(later, "given as the reason", Rank.BESIDE, self._closed(later, clause))

    def _cited_nearby(self, clause: Clause, index: int) -> Iterator[Line]:
        """What the words between the last display and the end of this one's sentence cite or name."""
        context, formula = self.context, clause.formula
        at = bisect_left(context.displays, formula.start, key=lambda display: display.end)
        start = max(self.block.start, context.displays[at - 1].end if at else 0, formula.start - 700)
        previous = next(
            (c for c in self.clauses[: self.position[clause]][::-1] if c.formula is formula and c.signs), None
        )
        start = previous.end if previous and "\\intertext" in context.text[previous.end : clause.start] else start
        after = bisect_right(context.displays, formula.start, key=lambda display: display.start)
        limit = min(self.block.end, context.displays[after].start if after < len(context.displays) else self.block.end)
        end = min(limit, formula.end + 700)
        if not _EXPLAINS.search(first_sentence(context.text[formula.end : end].partition("}")[2])):
            stop = _SENTENCE_END.search(context.text, max(clause.end, formula.end - 20), end)
            end = stop.start() if stop else end
        if "\\intertext" in context.text[clause.end : formula.end]:
            end = context.text.find("\\intertext", clause.end)
        for label in references(context.text, start, end):
            yield from self._citation(label, clause, Rank.BESIDE)
        for tag in _TAG.findall(context.text, start, end):
            yield from self._citation(f"({tag})", clause, Rank.BESIDE)
        words = bare_words(context.text[start:end])
        if re.search(r"\b(previous|preceding|above|last) lemma|lemma above", words):
            before = [b for b in context.outline.blocks if b.kind is Kind.STATEMENT and b.end < self.anchors[0]]
            yield from stated(before[-1], "the lemma before", Rank.BESIDE) if before else ()
        for name, block in context.terms:
            if name in words and block not in self.statements:
                yield from stated(block, name, Rank.BESIDE)

    def _citation(self, label: str, clause: Clause, rank: Rank, by_statement: bool = False) -> Iterator[Line]:
        context, why = self.context, f"cited as {label}"
        for cited in context.labelled.get(label, ()):
            block = cited.formula.block
            is_distant_tag = label.startswith("(") and block.kind is Kind.PROOF and cited not in self.position
            if not cited.signs or cited.role in (Role.GOAL, Role.ASIDE) or is_distant_tag:
                continue
            if cited in self.position:
                is_ended = cited.role in SUPPOSING and cited not in self.suppositions.under[clause]
                if cited.start < clause.start and (not is_ended or cited.role is Role.DEFINITION):
                    yield Line(cited, why, rank, self._closed(cited, clause))
            elif block in self.statements:
                if cited in self.parts.hypotheses:
                    yield Line(cited, why, rank)
            elif block.kind is Kind.STATEMENT:
                yield from (line for line in stated(block, why, rank) if line.clause is cited)
                if cited in context.parts(block).hypotheses and (by_statement or cited.role is Role.DEFINITION):
                    yield Line(cited, why, rank, conditions_beside(cited), foreign=True)
            elif block.kind is not Kind.PROOF or cited.role not in (Role.HYPOTHESIS, Role.CASE):
                under = context.argument(block).suppositions.under[cited] if block.kind is Kind.PROOF else ()
                conditions = (*(c for c in under if c.role is Role.CASE), *conditions_beside(cited))
                yield Line(cited, why, rank, conditions, foreign=True)
        named = context.outline.labelled.get(label)
        if named and named not in self.inherited and named.statement not in self.statements:
            yield from stated(named, why, rank)

    def standing(self, letter: str, clause: Clause) -> list[Line]:
        """The paper's definitions and ranges of a letter, the likeliest first."""
        others = [c for c in self.context.standing.get(letter, ()) if c not in self.position]
        others = [c for c in others if c.formula.block not in self.statements]
        homes = [*self.statements, self.block]
        return [
            Line(
                c,
                "definition" if c.has_defining_form else "stated in the text",
                Rank.STANDING,
                conditions_beside(c),
                True,
            )
            for c in standing.in_order(others, homes, self.cited_blocks)
            if all(condition.role is Role.RANGE for condition in conditions_beside(c))
        ]

    @cached_property
    def cited_blocks(self) -> list[Block]:
        """Those that the statement or the proof cites."""
        labels = [*self.cited, *references(self.context.text, self.block.start, self.block.end)]
        cited = [block for label in labels if (block := self.context.outline.labelled.get(label))]
        if any(block.kind is Kind.ALGORITHM for block in cited):
            return cited
        names = {
            name for block in self.statements for name in _ACRONYM.findall(self.context.text, block.start, block.end)
        }
        return cited + [block for block in self.context.outline.blocks if names & self._acronyms(block)]

    def _acronyms(self, block: Block) -> set[str]:
        """The names in an algorithm's caption, such as SVRG."""
        caption = _CAPTION.search(self.context.text, block.start, block.end) if block.kind is Kind.ALGORITHM else None
        return set(_ACRONYM.findall(caption[0])) if caption else set()
