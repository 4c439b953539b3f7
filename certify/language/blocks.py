"""Reading the statements that any block may hold: checks, citations, abbreviations, cases, witnesses, inductions."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from ..kernel.errors import Rejected
from ..kernel.logic.functions import reduced
from ..kernel.logic.statement import Constant, Line, derived_in
from ..kernel.printing import show
from ..kernel.scalar import defined
from ..kernel.terms import (
    BOOL,
    INTEGER,
    TRUE,
    Term,
    body_at,
    conjunction,
    conjuncts,
    make,
    number,
    substitute,
    variable,
)
from .errors import InputError
from .layout import Sentence
from .meanings import binder, joined, surely
from .notation import RELATIONS
from .outline import Item
from .scope import By, Phrase, Scope
from .syntax import RELATION, Node


class Goal(NamedTuple):
    """What a block must prove, with the line and the `by` of the statement that owns the block."""

    written: Term
    formula: Term
    line: int
    by: tuple[By, ...] = ()

    def at(self, written: Term, value: Term) -> Goal:
        return self._replace(
            written=reduced(body_at(self.written, written)), formula=reduced(body_at(self.formula, value))
        )


class Blocks:
    """Collects the kernel's lines for one theorem, lemma or gap, and gives the items that refer to them."""

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.constants: list[Constant] = []
        self.floor = 0  # how many of a scope's opened names and hypotheses come from outside every block
        self.goals = 0  # how many blocks with a goal are open

    def block(self, sentences: Sequence[Sentence], scope: Scope, goal: Goal | None = None) -> list[Item]:
        """The items of a block. With a goal, the last of them proves it."""
        items: list[Item] = []
        position = 0
        for is_case, group in groupby(sentences, key=lambda sentence: sentence.keyword == "case"):
            run = list(group)
            for sentence in run[:1] if is_case else run:
                position += len(run) if is_case else 1
                try:
                    if is_case:
                        items += self.cases(run, scope, goal if position == len(sentences) else None)
                    elif sentence.keyword == "take" and goal:
                        return [*items, self.take(Phrase(sentence, scope), sentences[position:], goal)]
                    else:
                        items += self.statement(sentence, scope)
                except Rejected as why:
                    raise sentence.error(str(why), "split it into smaller steps") from None
        if goal:
            items.append(self.check("goal", goal, scope))
        return items

    def statement(self, sentence: Sentence, scope: Scope) -> list[Item]:
        read = getattr(self, f"read_{sentence.keyword}", None)
        if read is None:
            inner = sentence.keyword in ("take", "induction", "refute")
            place = {"take": "in the block of an `exists`", "induction": "first in the block of a `forall`"}
            fix = f"it belongs {place.get(sentence.keyword, 'in a `gap`')}" if inner else "remove its indentation"
            raise sentence.error(f"`{sentence.keyword}` cannot stand here", fix)
        items: list[Item] = read(Phrase(sentence, scope))
        return items

    def enclosing(self, formula: Term, scope: Scope) -> list[tuple[Term, bool]]:
        """The variables and hypotheses that a formula stands under: its blocks', and what it needs of the `obtain`s
        outside them. The other `obtain`s only say that something exists, and a counterexample need not supply it."""
        kept = list(scope.opened[self.floor :])
        mentioned, end = formula.free.union(*(term.free for term, _ in kept)), self.floor
        while end:
            start = max((i + 1 for i in range(end - 1) if not scope.opened[i][1]), default=0)
            *variables, (hypothesis, _) = scope.opened[start:end]
            if any(var in mentioned for var, _ in variables):
                kept, mentioned = [*scope.opened[start:end], *kept], mentioned | hypothesis.free
            end = start
        return kept

    def local(self, formula: Term, scope: Scope) -> tuple[Term, ...]:
        return tuple(term for term, is_variable in self.enclosing(formula, scope) if not is_variable)

    def check(self, kind: str, goal: Goal, scope: Scope, label: str = "", block: Sequence[Item] = ()) -> Item:
        public = {"conclude": "conclude", "lemma": "conclude", "constant": "condition"}.get(kind)
        self.lines.append(
            Line(public or "have", goal.formula, () if public else self.local(goal.formula, scope), label)
        )
        hints = () if block else tuple(hint for by in goal.by for hint in by.hints(scope))
        return Item(kind, goal.line, len(self.lines) - 1, goal.written, label, hints=hints, block=tuple(block))

    def proved(self, kind: str, goal: Goal, sentences: Sequence[Sentence], scope: Scope, label: str = "") -> Item:
        """A check with its block. A `forall` always gets one, so that a counterexample can give its variables."""
        core = goal.formula
        while core.op == "implies":
            core = core.args[1]
        block = self.opened(sentences, scope.inner(), goal) if sentences or core.op == "forall" else []
        return self.check(kind, goal, scope, label, block)

    def fix(self, var: Term, line: int, scope: Scope) -> Item:
        scope.opened += ((var, True),)
        return Item("fix", line, terms=(var,))

    def suppose(self, written: Term, hypothesis: Term, line: int, scope: Scope) -> Item:
        scope.opened += ((hypothesis, False),)
        return Item("suppose", line, written=written, terms=(hypothesis,))

    def opened(self, sentences: Sequence[Sentence], scope: Scope, goal: Goal) -> list[Item]:
        """Bring the goal's leading variables and hypotheses into scope, and then read its block."""
        items: list[Item] = []
        index = Phrase(sentences[0], scope) if sentences and sentences[0].keyword == "induction" else None
        while goal.written.op in ("forall", "implies"):
            if goal.written.op == "implies":
                items.append(self.suppose(goal.written.args[0], goal.formula.args[0], goal.line, scope))
                goal = goal._replace(written=goal.written.args[1], formula=goal.formula.args[1])
            elif index and index.parser.sees(goal.written.name):
                return [*items, *self.induction(index, sentences[1:], goal)]
            else:
                var = scope.declare(*goal.written.data)
                items.append(self.fix(var, goal.line, scope))
                goal = goal.at(var, var)
        if index:
            fix = "state the goal as `forall n : integer >= 0: ...`, and write `induction n`"
            raise index.error(index.parser.next, "this is not a `forall` variable of the goal", fix)
        self.goals += 1
        try:
            return [*items, *self.block(sentences, scope, goal)]
        finally:
            self.goals -= 1

    def induction(self, phrase: Phrase, sentences: Sequence[Sentence], goal: Goal) -> list[Item]:
        token, line, scope = phrase.parser.take(), phrase.sentence.line, phrase.scope.inner()
        phrase.parser.finish()
        var = scope.declare(*goal.written.data)
        body = goal.at(var, var)
        lows = [
            low
            for guard in (conjuncts(body.formula.args[0]) if body.formula.op == "implies" else ())
            for low in _lower_bounds(guard, var)
        ]
        if var.sort != INTEGER or not lows:
            fix = f"write `forall {token.text} : integer >= 0: ...`"
            raise phrase.error(token, f"`{token.text}` is not an integer with an integer lower bound", fix)
        low, successor, count = lows[0], make("add", var, number(1)), len(self.lines)
        first = phrase.scope.inner()
        first.names[token.text] = low
        try:
            base = self.proved("base", goal.at(low, low)._replace(line=line), (), first)
        except InputError:  # the `by` speaks of something in the step
            del self.lines[count:]
            base = self.proved("base", goal.at(low, low)._replace(line=line, by=()), (), first)
        step = [self.suppose(make("ge", var, low), make("ge", var, low), line, scope)]
        step.append(self.suppose(body.written, body.formula, line, scope))
        scope.opened = (*phrase.scope.opened, (var, True), *scope.opened[-2:])
        scope.labels["hypothesis"] = (body.formula,)
        following = [substitute(formula, {var: successor}) for formula in (body.written, body.formula)]
        step += self.opened(sentences, scope, goal._replace(written=following[0], formula=following[1]))
        return [base, Item("induction", line, block=tuple(step), terms=(var, low, body.formula, goal.formula))]

    def take(self, phrase: Phrase, rest: Sequence[Sentence], goal: Goal) -> Item:
        parser, scope, terms, shown = phrase.parser, phrase.scope, [goal.formula], []
        while len(terms) == 1 or parser.accept(","):
            if goal.written.op != "exists":
                raise phrase.error(parser.next, f"the goal here is not an `exists`: it is {show(goal.written)[:200]}")
            name, sort = goal.written.data
            if parser.sees(name) and parser.sees("=", 1):
                parser.at += 2
            written = phrase.reader.read(parser.expression(), sort)
            terms.append(scope.expand(written))
            shown.append(f"{name} = {show(written)}")
            goal = goal.at(written, terms[-1])
        parser.finish()
        block = self.opened(rest, scope.inner(), goal)
        return Item("take", phrase.sentence.line, block=tuple(block), terms=tuple(terms), prose=", ".join(shown))

    def cases(self, run: Sequence[Sentence], scope: Scope, goal: Goal | None) -> list[Item]:
        labels, conditions = [], list[Term]()
        for sentence in run:
            phrase = Phrase(sentence, scope.inner())
            labels.append(phrase.label())
            rest = conditions and "otherwise" not in scope.names and phrase.parser.accept("otherwise")
            conditions.append(make("not", joined("or", conditions)) if rest else phrase.formula())
            phrase.parser.accept(":")
            phrase.parser.finish()
        expanded = [scope.expand(condition) for condition in conditions]
        domains = [domain for domain in dict.fromkeys(map(defined, expanded)) if domain is not TRUE]
        cover = Goal(joined("or", conditions), conjunction(*domains, joined("or", expanded)), run[0].line)
        items = [self.check("cover", cover, scope)]
        for sentence, label, written, condition in zip(run, labels, conditions, expanded, strict=True):
            inner = scope.inner()
            inner.labels[label] = (condition,)
            block = [self.suppose(written, condition, sentence.line, inner), *self.block(sentence.block, inner, goal)]
            local = {term for term, is_variable in inner.opened[len(scope.opened) :] if is_variable}
            kept = [goal.formula] if goal else [f for f in self.results(block) if local.isdisjoint(f.free)]
            items.append(Item("case", sentence.line, -1, written, label, block=tuple(block), terms=tuple(kept)))
        return items

    def results(self, items: Sequence[Item]) -> list[Term]:
        """The facts that the items of a block give to those after them."""
        formulas = []
        for item in items:
            if item.kind == "case":
                formulas += [make("implies", item.block[0].terms[0], result) for result in item.terms]
            elif item.index >= 0 and item.kind != "cite":
                formulas.append(self.lines[item.index].formula)
        return formulas

    def read_step(self, phrase: Phrase) -> list[Item]:
        title = phrase.string("a title")
        phrase.parser.finish()
        return [Item("step", phrase.sentence.line, label=title, prose="\n".join(phrase.sentence.prose))]

    def read_fix(self, phrase: Phrase) -> list[Item]:
        for group in phrase.parser.groups():
            for token in group.names:
                if (phrase.scope.names.get(token.text), True) not in phrase.scope.opened[self.floor :]:
                    fix = "in a block, only the goal's `forall` introduces a variable"
                    raise phrase.error(token, f"`{token.text}` is not a variable of the goal", fix)
        if phrase.parser.accept("with"):
            return self.read_assume(phrase)
        phrase.parser.finish()
        return []

    def read_assume(self, phrase: Phrase) -> list[Item]:
        supplied = {part.plain for hypothesis in phrase.scope.hypotheses for part in conjuncts(hypothesis)}
        for label, token, written in phrase.parser.listed(
            lambda: (phrase.label(), phrase.parser.next, phrase.formula())
        ):
            formula = phrase.scope.expand(written)
            if not supplied.issuperset(part.plain for part in conjuncts(formula)):
                fix = "put it in the goal, before `=>`; or remove the indentation to make it the theorem's"
                raise phrase.error(token, "this is not a hypothesis of the block's goal", fix)
            if label:
                phrase.scope.labels[label] = (formula,)
        phrase.parser.finish()
        return []

    def read_let(self, phrase: Phrase) -> list[Item]:
        scope, line = phrase.scope, phrase.sentence.line
        name, abbreviation = phrase.abbreviation()
        value = abbreviation.body
        if value.quantified:
            scope.names[name] = abbreviation._replace(body=value)
            return []
        for parameter in reversed(abbreviation.parameters):
            value = binder("fun", parameter, value)
        var = scope.abbreviate(name, value)
        domain = TRUE if abbreviation.parameters else defined(scope.definitions[var])
        written = _equation(var, value)
        if domain is TRUE:
            return [Item("let", line, -1, written, name, terms=(var, value, scope.definitions[var]))]
        item = self.check("let", Goal(domain, domain, line), scope, name)
        return [item._replace(written=written, terms=(var, value, scope.definitions[var]))]

    def read_have(self, phrase: Phrase, kind: str = "have") -> list[Item]:
        scope, parser = phrase.scope, phrase.parser
        claims = parser.listed(lambda: (phrase.label(), self.links(phrase)))
        if parser.sees("from"):
            raise phrase.error(parser.next, "a check has no source", "use `cite` for what is taken on trust")
        parser.finish()
        items, label, block = [], "", phrase.sentence.block
        every = [goal for _, goals in claims for goal in goals]
        if block and len(every) > 1:  # the block proves them all at once
            written, formula = conjunction(*(g.written for g in every)), conjunction(*(g.formula for g in every))
            whole = Goal(written, formula, every[0].line, tuple(dict.fromkeys(by for g in every for by in g.by)))
            items, block = [self.proved("have", whole, block, scope, claims[0][0])], []
        for position, (own_label, goals) in enumerate(claims):
            label, shared = (
                own_label or label,
                next((g.by for _, later in claims[position:] for g in later if g.by), ()),
            )
            for link, goal in enumerate(goals):
                by = () if phrase.sentence.block and not block else goal.by or shared * (len(claims) > 1)
                items.append(self.proved(kind, goal._replace(by=by), block, scope, label)._replace(link=link))
            if label:
                earlier = () if own_label else scope.labels[label]
                scope.labels[label] = (*earlier, *(goal.formula for goal in goals))
        return items

    def read_conclude(self, phrase: Phrase) -> list[Item]:
        """In the proof of a goal it is a step. Anywhere else that it is indented, it would seem to be a result."""
        if not self.goals:
            message = "under `case` or `instance` this would not be a conclusion"
            raise phrase.sentence.error(message, "remove its indentation, or write `have`")
        return self.read_have(phrase)

    def links(self, phrase: Phrase) -> list[Goal]:
        """A formula, or the links of a chain, each with the `by` that serves it."""
        parser, reader, node = phrase.parser, phrase.reader, phrase.claimed()
        if node.kind != "chain":
            written = reader.read(node, BOOL)
            return [Goal(written, phrase.scope.expand(written), phrase.sentence.line, phrase.by())]
        sides, signs, hints = list(node.parts), list(node.value), list[tuple[By, ...]]()
        while parser.sees("by") or parser.next.kind in RELATIONS:
            if parser.sees("by"):
                hints += [phrase.by()] * (len(signs) - len(hints))
            else:
                signs.append(parser.relation())
                sides.append(parser.expression(RELATION))
        hints += [()] * (len(signs) - len(hints))
        phrase.previous = chain = Node("chain", node.start, sides[-1].end, tuple(sides), tuple(signs))
        with reader.located(node):
            links = [surely(link) for link in reader.links(chain)]
        lines = [phrase.sentence.line, *map(phrase.line, signs[1:])]
        return [Goal(f, phrase.scope.expand(f), line, by) for f, line, by in zip(links, lines, hints, strict=True)]

    def read_cite(self, phrase: Phrase) -> list[Item]:
        parser, label, written, source = phrase.parser, phrase.label(), phrase.formula(), phrase.source()
        given = joined("and", parser.listed(phrase.formula)) if parser.accept("given") else None
        hints, source = phrase.by(), source or phrase.source()
        if not source:
            raise parser.unexpected("`from` and the citation's source", 'end it with from "Author year, Theorem 1"')
        parser.finish()
        scope, line, items = phrase.scope, phrase.sentence.line, []
        if given is not None:
            items.append(self.proved("given", Goal(given, scope.expand(given), line, hints), (), scope, label))
        return [*items, self.citation(phrase, written, given, label, source)]

    def citation(self, phrase: Phrase, written: Term, given: Term | None, label: str, source: str) -> Item:
        """A citation in a block is a hypothesis about every value of the block's variables."""
        scope, constants = phrase.scope, tuple(self.constants)
        formula, condition = scope.expand(written), scope.expand(given or TRUE)
        for constant in sorted(derived_in(formula, constants) - derived_in(condition, constants), key=repr):
            fix = "give the constant a value, or cite the number that the source gives"
            raise phrase.sentence.error(f"the derived constant `{constant.name}` cannot occur in a citation", fix)
        if label:
            scope.labels[label] = (formula,)
        closure, used = formula if given is None else make("implies", condition, formula), [condition] * bool(given)
        for term, is_variable in reversed(self.enclosing(closure, scope)):
            closure = binder("forall", term, closure) if is_variable else make("implies", term, closure)
            used.insert(0, term)
        self.lines.append(Line("cite", closure, (), label, source))
        return Item("cite", phrase.sentence.line, len(self.lines) - 1, written, label, terms=tuple(used))

    def read_obtain(self, phrase: Phrase) -> list[Item]:
        parser, scope, line = phrase.parser, phrase.scope, phrase.sentence.line
        before, groups = scope.inner(), parser.groups()
        before.names = type(scope.names)({}, dict(scope.names))  # its own block cannot see what it obtains
        parts = parser.listed(lambda: (phrase.label(), phrase.item())) if parser.accept("with") else []
        hints, source = phrase.by(), phrase.source()
        parser.finish()
        variables, guards = phrase.declare(groups, [node for _, node in parts])
        properties = [phrase.reader.read(node, BOOL) for _, node in parts]
        written = body = joined("and", [*guards, *properties] or [TRUE])
        for var in reversed(variables):
            written = binder("exists", var, written)
        if source:
            cited = [self.citation(phrase, written, None, "", source)]
        item = self.proved("obtain", Goal(written, scope.expand(written), line, hints), phrase.sentence.block, before)
        scope.labels.update(
            {label: (scope.expand(f),) for (label, _), f in zip(parts, properties, strict=True) if label}
        )
        scope.opened += (*((var, True) for var in variables), (scope.expand(body), False))
        return [*(cited if source else ()), item._replace(written=body, terms=tuple(variables))]


def _equation(left: Term, right: Term) -> Term:
    """`left = right`, with functions compared at variables."""
    while right.sort.name == "->":
        name, taken = right.name if right.op == "fun" else "x", {var.name for var in left.free | right.free}
        while name in taken:
            name += "'"
        var = variable(name, right.sort.args[0])
        left, right = make("apply", left, var), reduced(make("apply", right, var))
    return make("eq", left, right)


def _lower_bounds(guard: Term, var: Term) -> list[Term]:
    if guard.op not in ("le", "lt", "ge", "gt"):
        return []
    low, high = guard.args if guard.op in ("le", "lt") else guard.args[::-1]
    if high is not var or var in low.free or low.sort != INTEGER:
        return []
    return [low if guard.op in ("le", "ge") else make("add", low, number(1))]
