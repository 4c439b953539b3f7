"""A paper's lemmas as a proof file: each with its own hypotheses, the links of its proof, and its conclusion."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from certify.kernel.printing import show, show_sort
from certify.kernel.terms import Term, subterms
from certify.language.errors import InputError, did_you_mean

from .context.argument import Argument
from .context.lines import Line, Rank
from .context.suppositions import SUPPOSING
from .document import Paper
from .links import heading
from .model import Link, Premise, Reading, Unread
from .reading.expressions import Expr, all_of, symbols
from .reading.facts import Fact, Facts
from .reading.translation import Translation
from .structure.model import Block, Clause, Kind, Role

MAX_BORROWED = 30  # facts from elsewhere in the paper, for one lemma


class Item(NamedTuple):
    """A line of the draft, before its terms are made. `word` is assume, cite, have, conclude or # for a comment."""

    word: str
    fact: Fact | None
    note: str


def draft(paper: Paper, label: str | None = None) -> str:
    """The whole paper, or the lemma with this label."""
    context = paper.context
    links: dict[Block, list[Link]] = {}
    for link, (clause, _) in zip(paper.links, paper.origins, strict=True):
        if clause.formula.block.kind in (Kind.PROOF, Kind.TEXT):
            links.setdefault(clause.formula.block, []).append(link)
    blocks = [
        block for block in context.outline.blocks if block in links or (block.kind is Kind.PROOF and block.statement)
    ]
    proved = {statement for block in blocks for statement in context.argument(block).statements}
    blocks += [block for block in context.outline.blocks if block.kind is Kind.STATEMENT and block not in proved]
    if label is not None:
        named = [(name, b) for b in blocks for statement in context.argument(b).statements for name in statement.labels]
        blocks = [block for name, block in named if name == label]
        if not blocks:
            fix = did_you_mean(label, [name for name, _ in named], "give the \\label of a lemma or a theorem")
            raise InputError(f"no statement has the label `{label[:40]}`", str(paper.main), fix=fix)
    blocks.sort(key=lambda block: block.start)
    lemmas = [_Lemma(paper, context.argument(block), links.get(block, [])) for block in blocks]
    lemmas = [lemma for lemma in lemmas if lemma.items]
    lines = [_comment(f"Drafted from {paper.main.name}. Compare each line with the paper.")]
    lines += [_comment(f"{place}: the file {name} was not found") for place, name in paper.missing]
    if any(lemma.needs_library for lemma in lemmas):
        lines.append("import base_random")
    for number, lemma in enumerate(lemmas, 1):
        lines += ["", *(lemma.flat() if len(lemmas) == 1 else lemma.nested(number))]
    return "\n".join(lines) + "\n"


def _comment(text: str) -> str:
    return "# " + "".join(c if c.isprintable() else " " for c in " ".join(text.split()))


def _quoted(text: str) -> str:
    return '"' + re.sub(r"[^\w ,.:()'-]", "", text)[:100] + '"'


class _Lemma:
    """One argument. In running text, which claims nothing as a whole, a link is stated only if all about it is read."""

    def __init__(self, paper: Paper, argument: Argument, links: Sequence[Link]) -> None:
        self.paper, self.argument = paper, argument
        self.notation = paper.survey.notation(argument.block)
        self.title = _quoted(heading(argument.statement or argument.block) or "Text")
        self.is_complete = True  # whether all that the lemma concludes was read
        self.used: list[Fact] = []  # by the links
        self.lasting = self._lasting(links)
        steps = [*self._steps(links), *self._conclusions()]
        is_checked = any(item.word in ("have", "conclude") for item in steps)
        self.items = [*self._hypotheses(), *(self._borrowed() if is_checked else ()), *steps]
        self.lines: list[tuple[str, Term | None, str]] = []
        if self.items:
            self._translate()
        self.variables = sorted(
            {v for _, formula, _ in self.lines if formula for v in formula.free}, key=lambda v: v.name
        )
        terms = subterms(*(formula for _, formula, _ in self.lines if formula))
        self.needs_library = any(t.op == "symbol" for t in terms) or any(
            re.search("vec|mat|law", show_sort(t.data[1])) for t in terms if t.op in ("var", "bound")
        )

    def _where(self, clause: Clause) -> str:
        place = self.paper.text.place(clause.start)
        return ", ".join([f"{place.file}:{place.line}", *clause.labels])

    def _lasting(self, links: Sequence[Link]) -> list[Clause]:
        """The suppositions of the proof that may stand among the hypotheses: definitions of new symbols."""
        under = [
            self.argument.suppositions.under[self.paper.origins[link.number][0]] for link in links if not link.given
        ]
        if self.argument.statement is None:
            return [clause for clause in under[0] if all(clause in other for other in under)] if under else []
        stated = [c for block in self.argument.statements for c in block.clauses]
        taken = {symbol for c in stated for link in self.notation.links(c) if link for symbol in symbols(link)}
        found = []
        for clause in self.argument.clauses:
            link = self.notation.links(clause)[0] if clause.has_defining_form and clause.role in SUPPOSING else None
            if link and link.kind == "relation" and clause.role in (Role.DEFINITION, Role.HYPOTHESIS):
                if link.parts[0].value not in taken | symbols(link.parts[1]):
                    found.append(clause)
                taken |= symbols(link)
        return found

    def _hypotheses(self) -> Iterator[Item]:
        for clause in [*self.argument.parts.hypotheses, *self.lasting]:
            links = self.notation.links(clause)[: 1 if clause in self.lasting and self.argument.statement else None]
            for link in links:
                if link is None:
                    yield Item("#", None, f"Not read, {self._where(clause)}: {clause.latex}")
                else:
                    fact = Fact(link, (), (), Line(clause, "hypothesis", Rank.SUPPOSED), clause.latex)
                    yield from (Item("assume", found, self._where(clause)) for found in self._general(fact))

    def _general(self, fact: Fact) -> Iterator[Fact]:
        last = self.argument.clauses[-1] if self.argument.clauses else fact.line.clause
        return Facts(self.notation, last).general(fact)

    def _borrowed(self) -> list[Item]:
        """The paper's assumptions and definitions, and the results that the proof cites."""
        found: dict[tuple[Expr, tuple[Expr, ...]], Item] = {}
        for fact in self.used:
            source = fact.line.clause
            if fact.line.foreign and len(found) < MAX_BORROWED:
                is_result = source.role is Role.CLAIM and source.formula.block.kind in (Kind.PROOF, Kind.STATEMENT)
                item = Item("cite" if is_result else "assume", fact, self._where(source))
                found.setdefault((fact.body, fact.general), item)
        return sorted(found.values(), key=lambda item: item.word)

    def _stated(self, word: str, clause: Clause, index: int, conditions: Sequence[Clause]) -> Item:
        body = self.notation.links(clause)[index]
        guards = [link for condition in conditions for link in self.notation.links(condition) or [None]]
        if body is None or None in guards or body.kind in ("drawn", "optimal"):
            sides = f"{clause.sides[index].latex} {clause.signs[index].text} {clause.sides[index + 1].latex}"
            self.is_complete &= word != "conclude"
            return Item("#", None, f"Not read, {self._where(clause)}: {sides}")
        line = Line(clause, word, Rank.RECENT)
        return Item(word, Fact(body, tuple(filter(None, guards)), (), line, clause.latex), self._where(clause))

    def _steps(self, links: Sequence[Link]) -> Iterator[Item]:
        for link in links:
            clause, index = self.paper.origins[link.number]
            if link.given:
                continue
            under = _bearing_on(clause, [c for c in self.argument.suppositions.under[clause] if c not in self.lasting])
            item, reading = self._stated("have", clause, index, under), self.paper.read(link)
            if isinstance(reading, Unread):
                yield Item(
                    "#",
                    None,
                    f"Not read, {self._where(clause)}, as {reading.reason}: {link.left} {link.relation} {link.right}",
                )
            elif item.fact and self.argument.statement is None and _rests_on_more(link, reading):
                yield item._replace(word="# have")
            else:
                self.used += self.paper.claim(link.number).chosen
                yield item

    def _conclusions(self) -> Iterator[Item]:
        for clause, conditions in self.argument.parts.conclusions:
            yield from (self._stated("conclude", clause, index, conditions) for index in range(len(clause.signs)))
        if self.argument.statement and not self.argument.parts.conclusions:
            yield Item("#", None, "The claim is in words. Write it here, after `conclude`.")

    def _translate(self) -> None:
        items = [item for item in self.items if item.fact]
        facts = [item.fact for item in items if item.fact]
        goal = all_of([item.fact.body for item in items if item.fact and item.word not in ("assume", "cite")])
        if not facts:
            self.lines = [(item.word, None, item.note) for item in self.items if not item.fact]
            return
        translation = Translation(
            self.notation,
            (self.argument.clauses or [facts[0].line.clause])[-1],
            goal,
            facts,
            facts,
            self.paper.text.place,
        )
        renamed = iter(translation.chosen)
        presumed: list[Term] = []
        for word, fact, note in self.items:
            premises = list(translation.premises(next(renamed))) if fact else []
            if fact and not premises and fact.body.kind not in ("drawn", "space"):
                self.is_complete &= word != "conclude"
                word, note = "#", f"Not read, {note}: {fact.latex}"
            self.lines += [(word, None, note)] if word == "#" else []
            self.lines += [(word, premise.formula, note) for premise in premises if premise.formula.op != "true"]
            presumed += [formula for premise in premises if word[0] != "#" for formula in premise.supplied]
        in_words: list[Premise] = [premise for premise in translation.stated_in_words() if premise.formula.free]
        presumed += [formula for premise in in_words for formula in premise.supplied]
        self.lines[:0] = [("assume", p.formula, f"{p.place.file}:{p.place.line}") for p in in_words]
        free = frozenset(v for _, formula, _ in self.lines if formula for v in formula.free)
        presumed = list({formula.plain: formula for formula in [*translation.dimensions(free), *presumed]}.values())
        at = max((at + 1 for at, line in enumerate(self.lines) if line[0] == "assume"), default=0)
        self.lines[at:at] = [("assume", formula, "presumed by the notation") for formula in presumed]

    def _line(self, word: str, formula: Term | None, note: str) -> str:
        if formula is None:
            return _comment(note)
        source = f" from {_quoted(note)}" if word == "cite" else ""
        return f"{word} {show(formula, self.variables)}{source}  {_comment(note)}"

    def _declared(self) -> Iterator[str]:
        for sort in dict.fromkeys(variable.sort for variable in self.variables):
            yield f"{', '.join(v.name for v in self.variables if v.sort == sort)} : {show_sort(sort)}"

    def _unless_incomplete(self, lines: list[str]) -> list[str]:
        """A proof of less than the lemma must not pass for a proof of it."""
        if self.is_complete:
            return lines
        return [
            _comment(f"{self.title} is left as a comment, since its claim was not read."),
            *(f"# {line}" for line in lines),
        ]

    def flat(self) -> list[str]:
        lines = [f"theorem {self.title}", *(f"fix {group}" for group in self._declared())]
        return self._unless_incomplete([*lines, *(self._line(*line) for line in self.lines)])

    def nested(self, number: int) -> list[str]:
        """As one statement, since other lemmas use the same letters for other things."""
        shown = {
            word: [show(f, self.variables) for w, f, _ in self.lines if f and w == word]
            for word in ("assume", "conclude", "have")
        }
        claims = shown["conclude"] or shown["have"]
        if not claims:
            return [
                _comment(self.title),
                *(self._line(f"# {w}".replace("# #", "#"), f, note) for w, f, note in self.lines),
            ]
        word = "conclude" if shown["conclude"] else "have"
        lines = [
            f"step {self.title}",
            f"{word} result_{number}:" + (f" forall {', '.join(self._declared())}:" if self.variables else ""),
        ]
        for at, hypothesis in enumerate(shown["assume"], 1):
            lines.append(f"    ({hypothesis}) {'=>' if at == len(shown['assume']) else 'and'}")
        lines.append("    " + " and\n    ".join(f"({claim})" for claim in claims))
        inside = [line for line in self.lines if line[0] not in ("assume", "conclude")]
        return self._unless_incomplete("\n".join([*lines, *(f"  {self._line(*line)}" for line in inside)]).split("\n"))


def _bearing_on(clause: Clause, suppositions: Sequence[Clause]) -> list[Clause]:
    """The cases in force, and the other suppositions that confine or define a letter of the clause."""
    letters, found = set(clause.letters), []
    for supposition in reversed(suppositions):
        subjects = {supposition.sides[0].head} if supposition.has_defining_form else supposition.letters
        if supposition.role is Role.CASE or not letters.isdisjoint(subjects):
            found.append(supposition)
            letters |= supposition.letters if supposition.has_defining_form else set()
    return found[::-1]


def _rests_on_more(link: Link, reading: Reading) -> bool:
    is_open = link.tentative and "outside" not in link.tentative
    return bool(is_open or reading.gaps or reading.doubts or not reading.goal.free.isdisjoint(reading.unknown))
