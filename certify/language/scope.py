"""What names mean at one place in a proof file, and reading a statement's parts there."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

from ..kernel.logic.functions import instance
from ..kernel.terms import BOOL, TRUE, Sort, Term, conjuncts, variable
from .errors import InputError, Source, did_you_mean
from .layout import Sentence
from .meanings import Abbreviation, Meaning, unknowns_in
from .outline import Hint, Lemma, leading_variables
from .reading import Reader
from .setting import Setting
from .syntax import RELATION, Group, Node, Parser
from .tokens import Token
from .tree import require_clear_comma


class Scope:
    def __init__(self) -> None:
        self.setting = Setting(closed=True)
        self.sorts: dict[str, int] = {}
        self.symbols: dict[str, tuple[Term, ...]] = {}
        self.lemmas: dict[str, Lemma] = {}
        self.names: ChainMap[str, Meaning] = ChainMap()
        self.labels: ChainMap[str, tuple[Term, ...]] = ChainMap()
        self.definitions: ChainMap[Term, Term] = ChainMap()  # the value of each `let` name, expanded
        self.spellings: ChainMap[str, None] = ChainMap()  # the kernel's names for the variables, hidden ones too
        self.opened: tuple[tuple[Term, bool], ...] = ()  # the blocks' variables (True) and hypotheses (False)

    def inner(self) -> Scope:
        """The scope of a block that starts here."""
        scope = copy(self)
        scope.names, scope.labels = self.names.new_child(), self.labels.new_child()
        scope.definitions, scope.spellings = self.definitions.new_child(), self.spellings.new_child()
        return scope

    def reader(self, source: Source) -> Reader:
        return Reader(source, self.names, self.symbols, setting=self.setting)

    def known(self) -> list[str]:
        return [*self.names, *self.symbols]

    @property
    def hypotheses(self) -> tuple[Term, ...]:
        return tuple(term for term, is_variable in self.opened if not is_variable)

    def declare(self, name: str, sort: Sort) -> Term:
        """A new variable. It may hide an outer one, from which it differs by primes."""
        spelling = name
        while spelling in self.spellings:
            spelling += "'"
        self.spellings[spelling] = None
        var = self.names[name] = variable(spelling, sort)
        return var

    def abbreviate(self, name: str, value: Term) -> Term:
        """Let a name stand for a term as written."""
        expanded = self.expand(value)
        var = self.declare(name, value.sort)
        self.definitions[var] = expanded
        return var

    def expand(self, written: Term) -> Term:
        values = {var: self.definitions[var] for var in written.free if var in self.definitions}
        return instance(written, values) if values else written


class By(NamedTuple):
    """A `by`, left unread until the end of its block, where the goal's variables and the block's labels are known."""

    phrase: Phrase
    at: int

    def hints(self, scope: Scope) -> list[Hint]:
        phrase = copy(self.phrase)
        phrase.scope, phrase.parser = scope, copy(phrase.parser)
        phrase.reader, phrase.parser.at = scope.reader(phrase.parser.source), self.at
        return [hint for hints in phrase.parser.listed(phrase.hint) for hint in hints]


class Phrase:
    """One statement, being read from left to right in a scope."""

    def __init__(self, sentence: Sentence, scope: Scope) -> None:
        self.sentence, self.scope = sentence, scope
        self.parser: Parser = sentence.parser(scope.sorts, scope.known)
        self.reader = scope.reader(sentence.source)
        self.previous: Node | None = None

    def error(self, place: Token | Node, message: str, fix: str = "") -> InputError:
        return self.parser.source.error(place.start, message, fix)

    def line(self, place: Token | Node) -> int:
        return self.sentence.line + self.parser.source.text.count("\n", self.parser.tokens[0].start, place.start)

    def label(self) -> str:
        if self.parser.next.kind != "name" or not self.parser.sees(":", 1):
            return ""
        token = self.parser.take()
        self.parser.take()
        if token.text in self.scope.labels.maps[0]:
            raise self.error(token, f"the label `{token.text}` is already in use", "choose another")
        return token.text

    def new_name(self, token: Token | None = None) -> str:
        token = token or self.parser.expect("name", "a name")
        if token.text in self.scope.names.maps[0]:
            raise self.error(token, f"`{token.text}` is already declared", "choose another name")
        return token.text

    def item(self) -> Node:
        """The tree of a formula, which may be one of several with commas between them."""
        follows_comma = self.parser.at > 0 and self.parser.sees(",", -1)
        node = self.parser.formula()
        if follows_comma and self.previous:
            require_clear_comma(self.parser.source, self.previous, node)
        self.previous = node
        return node

    def formula(self) -> Term:
        return self.reader.read(self.claimed(), BOOL)

    def claimed(self) -> Node:
        """A formula's tree. What stops it short is reported first, as that is the likelier fault."""
        node = self.item()
        if self.parser.sees("in"):
            raise self.error(
                self.parser.next, "`in` gives a range only where a variable is declared", "write a <= x <= b"
            )
        if self.parser.sees(":") and node.kind != "chain" and self.sentence.keyword != "case":
            raise self.error(node, "a label is one name, of letters, digits and _", "write it as in `eq_1:`")
        return node

    def string(self, what: str) -> str:
        text = self.parser.expect("string", f"{what} in double quotes", f'write "{what}"').text
        return " ".join("".join(c if c.isprintable() else " " for c in text).split())

    def source(self) -> str:
        """The text after `from`, if that comes next."""
        token = self.parser.next
        if not self.parser.accept("from"):
            return ""
        if text := self.string("the source"):
            return text
        raise self.error(token, "the source is empty", "name the book, the paper or the theorem")

    def declare(self, groups: Sequence[Group], uses: Sequence[Node] = ()) -> tuple[list[Term], list[Term]]:
        """Declare variables, whose sorts may be inferred from their `uses`. Also gives their ranges, as written."""
        variables: list[Term] = []
        guards: list[Term] = []
        for group in groups:
            limits = self.reader.limits(group)
            for token in group.names:
                var = self.scope.declare(self.new_name(token), group.sort or self.reader.inferred(token.text, uses))
                other = variables[-1] if group.distinct and token is group.names[1] else None
                guards += [guard for guard in self.reader.guards(group, var, limits, other) if guard is not TRUE]
                variables.append(var)
        return variables, guards

    def abbreviation(self) -> tuple[str, Abbreviation]:
        """`name(parameters) = term`."""
        name, groups = self.new_name(), self.parser.parameters()
        if self.parser.accept(":"):
            raise self.parser.unexpected("`=`", "an abbreviation has no label and no sort: write `let t = ...`")
        self.parser.expect("=")
        node = self.parser.expression()
        self.parser.finish()
        if any(group.limits or group.bound for group in groups):
            raise self.sentence.error("a parameter has a sort but no range", "write `(i : integer)`")
        with self.reader.scope():
            tokens = [(token.text, group.sort) for group in groups for token in group.names]
            parameters = [
                self.reader.introduce(text, sort or self.reader.inferred(text, [node])) for text, sort in tokens
            ]
            return name, Abbreviation(tuple(parameters), self.reader.read(node))

    def assignments(self) -> list[Term]:
        """`x = term, y = term` for variables in scope, as variables and values in turn."""
        terms: list[Term] = []
        while not terms or self.parser.accept(","):
            token = self.parser.expect("name", "a variable")
            var = self.reader.declared(token.text)
            if not isinstance(var, Term) or var.op != "var" or var in self.scope.definitions or var in terms[::2]:
                raise self.error(token, f"`{token.text}` is not a fixed variable that still needs a value")
            self.parser.expect("=")
            terms += [var, self.scope.expand(self.reader.read(self.parser.expression(), var.sort))]
        return terms

    def by(self) -> tuple[By, ...]:
        """Pass over a `by`, if one comes next."""
        if not self.parser.accept("by"):
            return ()
        by = By(self, self.parser.at)
        if self.parser.next.kind != "name":
            raise self.parser.unexpected("a lemma or a label", "a check needs no `by`; for a source, use `cite`")
        self.parser.listed(lambda: self.parser.expression(RELATION))
        return (by,)

    def hints(self) -> tuple[Hint, ...]:
        return tuple(hint for by in self.by() for hint in by.hints(self.scope))

    def _named(self, token: Token) -> Hint:
        if token.text in self.scope.labels:
            parts = [part for formula in self.scope.labels[token.text] for part in conjuncts(formula)]
            return Hint(token.text, formulas=tuple(parts))
        if token.text in self.scope.lemmas:
            return Hint(token.text, self.scope.lemmas[token.text])
        fix = did_you_mean(token.text, [*self.scope.labels, *self.scope.lemmas], "state it earlier, or `import` it")
        raise self.error(token, f"there is no earlier fact or lemma `{token.text}`", fix)

    def hint(self) -> list[Hint]:
        """A lemma or a label with its arguments. A label among the arguments is one more hint."""
        parser, token = self.parser, self.parser.expect("name", "a lemma or a label")
        hint, others = self._named(token), list[Hint]()
        if not parser.accept("("):
            return [hint]
        formulas = [hint.lemma.formula] if hint.lemma else hint.formulas
        binders = max(map(leading_variables, formulas), key=len)
        names, nodes, position = [name for name, _ in binders], dict[int, Node](), -1
        while (position < 0 and not others) or parser.accept(","):
            first = parser.next
            alone = first.kind == "name" and parser.tokens[parser.at + 1].kind in (",", ")")
            if alone and first.text in self.scope.labels and first.text not in self.scope.names:
                others.append(self._named(parser.take()))
                continue
            position += 1
            if first.text in names and parser.sees("=", 1):
                position, parser.at = names.index(first.text), parser.at + 2
            if position >= len(names) or position in nodes:
                raise self.error(first, f"this is one argument too many for `{token.text}({', '.join(names)})`")
            if not (alone and parser.accept("_")):
                nodes[position] = parser.expression()
        parser.expect(")")
        sorts, spaces = [binders[i][1] for i in nodes], dict[str, Sort]()
        unknowns = set[str]().union(*map(unknowns_in, sorts)) if hint.lemma else set()
        with self.reader.located(token):
            values = dict(zip(nodes, self.reader.arguments([*nodes.values()], sorts, unknowns, spaces), strict=True))
        given = tuple(self.scope.expand(values[i]) if i in values else None for i in range(max(nodes, default=-1) + 1))
        return [hint._replace(values=given, spaces=spaces), *others]
