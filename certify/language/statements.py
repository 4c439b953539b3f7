"""Reading the outermost statements of a theorem, a gap or a lemma: those that shape what is stated."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..kernel.logic.statement import Constant, Line, Statement
from ..kernel.scalar import defined
from ..kernel.terms import BOOL, REAL, TRUE, Term, conjunction, make, number
from .blocks import Blocks, Goal
from .claims import dimension_assumptions
from .errors import InputError, Source, did_you_mean
from .layout import Sentence
from .meanings import binder, joined, says_exists
from .outline import Item, Outline, walk
from .scope import Phrase, Scope
from .setting import Setting
from .syntax import Node

STATING = ("assume", "cite", "conclude", "let", "constant")  # the lines that make up a theorem's statement


class Implied(NamedTuple):
    """What a theorem's notation implies. It is known only once all is read, but it comes first in the statement."""

    variables: tuple[Term, ...] = ()
    assumptions: tuple[Term, ...] = ()


class TheoremBlocks(Blocks):
    """In the `outermost` scope, `fix`, `assume` and `conclude` make the statement. `declaration` reads the rest."""

    def __init__(
        self, scope: Scope, implied: Implied, declaration: Callable[[Sentence], bool] = lambda _: False
    ) -> None:
        super().__init__()
        self.outermost, self.implied, self.declaration = scope, implied, declaration
        self.variables = list(implied.variables)
        self.directions: dict[Term, str] = {}
        self.conditions: list[tuple[Goal, str]] = []  # of constants with parameters, owed once all is assumed
        self.instance: Sentence | None = None

    def outline(self, sentences: Sequence[Sentence], title: str = "", line: int = 0, prose: str = "") -> Outline:
        first = sentences[0].line if sentences else line
        self.lines += [Line("assume", formula) for formula in self.implied.assumptions]
        items = [Item("assume", first, index, formula) for index, formula in enumerate(self.implied.assumptions)]
        items += self.block(sentences, self.outermost)
        if sentences:
            self.derive_orders(sentences[-1], items)
        items += [self.check("constant", goal, self.outermost, name) for goal, name in self.conditions]
        statement = Statement(title, tuple(self.variables), tuple(self.constants), tuple(self.lines))
        lemmas = tuple(self.outermost.lemmas.values())
        return Outline(statement, tuple(items), line, prose, self.directions, lemmas)

    def given_constants(self) -> list[Term]:
        """The constants that the orders in hypotheses hide. The theorem is about all their positive values."""
        mentioned = set[Term]().union(*(line.formula.free for line in self.lines if line.kind in ("assume", "cite")))
        return [order.constant for order in self.outermost.setting.orders if order.constant in mentioned]

    def derive_orders(self, sentence: Sentence, items: Sequence[Item]) -> None:
        """Every other order hides a constant to be derived, which may depend on the given ones."""
        given, orders = self.given_constants(), self.outermost.setting.orders
        inherited = {parameter for order in orders if order.constant in given for parameter in order.parameters}
        for constant, parameters in orders:
            if constant in given:
                continue
            if not inherited <= set(parameters) <= set(self.variables):
                message = "the subscript of an order lists fixed variables, among them those of every assumed order"
                raise sentence.error(message)
            self.constants.append(Constant(constant, None, (*parameters, *given), True))
            self.directions[constant] = "minimize"
            positive = make("gt", constant, number(0))
            line = min((i.line for i in walk(items) if i.written and constant in i.written.free), default=sentence.line)
            self.conditions.append((Goal(positive, positive, line), constant.name))

    def found_implied(self, others: Sequence[Term] = ()) -> Implied:
        """What was implied about the fixed variables. `others` are those that are fixed outside this statement."""
        scope, given = self.outermost, self.given_constants()
        setting, derived = scope.setting, {constant.variable for constant in self.constants}
        made = [var for var in setting.made.values() if var not in derived]
        variables = list(dict.fromkeys([*made, *self.variables, *others]))
        formulas = [make("gt", constant, number(0)) for constant in given]
        formulas += dimension_assumptions(scope.reader(Source("", "")), variables)
        formulas += map(scope.expand, setting.supplied)
        stated = {line.formula for line in self.lines if line.kind == "assume"}.difference(self.implied.assumptions)
        formulas = [formula for formula in formulas if formula.free <= {*variables, *derived} and formula not in stated]
        return Implied(tuple(var for var in made if var not in others), tuple(dict.fromkeys(formulas)))

    def citation(self, phrase: Phrase, written: Term, given: Term | None, label: str, source: str) -> Item:
        if self.instance:
            raise self.instance.error("the instance must come after every `fix`, `assume` and `cite`", "move it down")
        return super().citation(phrase, written, given, label, source)

    def statement(self, sentence: Sentence, scope: Scope) -> list[Item]:
        """A step must show that what it mentions exists, or it could add to the theorem's hypotheses."""
        supplied = self.outermost.setting.supplied
        before, items = len(supplied), self.any_statement(sentence, scope)
        if scope is not self.outermost or sentence.keyword not in STATING:
            supplied[before:] = [formula for formula in supplied[before:] if not says_exists(formula)]
        return items

    def any_statement(self, sentence: Sentence, scope: Scope) -> list[Item]:
        if scope is not self.outermost:
            return super().statement(sentence, scope)
        if self.declaration(sentence):
            return []
        if self.instance and sentence.keyword in ("fix", "assume", "cite", "instance"):
            raise self.instance.error("the instance must come after every `fix`, `assume` and `cite`", "move it down")
        read = getattr(self, f"state_{sentence.keyword}", None)
        items: list[Item] = read(Phrase(sentence, scope)) if read else super().statement(sentence, scope)
        self.floor = len(scope.opened)
        return items

    def require_public(self, formula: Term, phrase: Phrase) -> None:
        for var, is_variable in self.outermost.opened:
            if is_variable and var in formula.free:
                message = f"`{var.name}` was obtained in the proof, so the statement cannot mention it"
                raise phrase.sentence.error(
                    message, f"write `exists {var.name}: ...`, and `take {var.name}` in a block"
                )

    def assumption(self, written: Term, label: str, line: int, phrase: Phrase) -> Item:
        formula = self.outermost.expand(written)
        self.require_public(formula, phrase)
        self.lines.append(Line("assume", formula, (), label))
        if label:
            self.outermost.labels[label] = (*self.outermost.labels.get(label, ()), formula)
        return Item("assume", line, len(self.lines) - 1, written, label)

    def state_fix(self, phrase: Phrase) -> list[Item]:
        variables, guards = phrase.declare(phrase.parser.groups())
        self.variables += variables
        items = [self.assumption(guard, "", phrase.sentence.line, phrase) for guard in guards]
        if phrase.parser.accept("with"):
            return items + self.state_assume(phrase)
        if phrase.parser.accept(":"):
            phrase.parser.sort()
        if phrase.parser.next.kind == "name":
            raise phrase.parser.unexpected("`,` or `:`", "write `fix x, y : real`")
        phrase.parser.finish()
        return items

    def state_assume(self, phrase: Phrase) -> list[Item]:
        items: list[Item] = []
        while not items or phrase.parser.accept(","):
            label, line = phrase.label() or (items[-1].label if items else ""), phrase.line(phrase.parser.next)
            items.append(self.assumption(phrase.formula(), label, line, phrase))
        phrase.parser.finish()
        return items

    def state_conclude(self, phrase: Phrase) -> list[Item]:
        items = self.read_have(phrase, "conclude")
        for item in items:
            self.require_public(self.lines[item.index].formula, phrase)
        return items

    def state_constant(self, phrase: Phrase) -> list[Item]:
        items = [item for items in phrase.parser.listed(lambda: self.constant(phrase)) for item in items]
        phrase.parser.finish()
        return items

    def constant(self, phrase: Phrase) -> list[Item]:
        """`c`, `c(a, b)`, `c = value`, or one of these in a chain of conditions such as `0 < c < 1`."""
        scope, reader, node = self.outermost, phrase.reader, phrase.item()
        if phrase.parser.accept(":") and phrase.parser.sort() != REAL:
            raise phrase.error(node, "a constant is a real number", "remove its sort")
        sides, signs = (list(node.parts), list(node.value)) if node.kind == "chain" else ([node], [])
        heads = [side.parts[0] if side.kind == "call" else side for side in sides]
        place = next((i for i, head in enumerate(heads) if head.kind == "name"), 0)
        head = heads[place]
        if head.kind != "name" or head.value in scope.names:
            fix = (
                "choose another name"
                if head.kind == "name"
                else "write `constant c`, `constant c > 0` or `constant c = 1`"
            )
            raise phrase.error(head, "a constant needs a name that is not yet declared", fix)
        parameters = tuple(reader.read(part) for part in sides[place].parts[1:])
        if not set(parameters) <= set(self.variables):
            raise phrase.error(head, "a constant's parameters must be fixed variables")
        value, sides[place] = None, head
        if signs[place:] and signs[place].kind == "=":
            value = scope.expand(reader.read(sides[place + 1], REAL))
            self.require_declared(value, parameters, sides[place + 1], head.value, phrase)
            del sides[place + 1], signs[place]
        var = scope.declare(head.value, REAL)
        self.constants.append(Constant(var, value, parameters, value is None))
        conditions = [defined(value)] if value else []
        if signs:
            conditions.append(reader.read(Node("chain", node.start, node.end, tuple(sides), tuple(signs)), BOOL))
        goals = [Goal(c, scope.expand(c), phrase.line(head)) for c in conditions if c is not TRUE]
        for goal in goals:
            self.require_public(goal.formula, phrase)
        if any(not goal.formula.free.isdisjoint(self.variables) for goal in goals) or parameters:
            self.conditions += [(goal, var.name) for goal in goals]
            return []
        return [self.check("constant", goal, scope, var.name) for goal in goals]

    def require_declared(self, value: Term, parameters: Sequence[Term], node: Node, name: str, phrase: Phrase) -> None:
        earlier = {constant.variable: constant.parameters for constant in self.constants}
        needed = {parameter for var in value.free for parameter in earlier.get(var, (var,))}
        for var in sorted(needed - set(parameters), key=repr):
            fix = "what is obtained may depend on every variable, so state it under `exists`"
            if var in self.variables:
                fix = f"declare that: `constant {name}({', '.join(p.name for p in (*parameters, var))}) = ...`"
            raise phrase.error(node, f"the constant `{name}` depends on `{var.name}`", fix)

    def state_minimize(self, phrase: Phrase) -> list[Item]:
        known = {constant.variable.name: constant for constant in self.constants}
        for token in phrase.parser.listed(lambda: phrase.parser.expect("name", "a constant")):
            if token.text not in known:
                fix = did_you_mean(token.text, known, f"declare it first: `constant {token.text}`")
                raise phrase.error(token, f"`{token.text}` is not a constant", fix)
            keyword = phrase.sentence.keyword
            if self.directions.setdefault(known[token.text].variable, keyword) != keyword:
                raise phrase.error(token, f"`{token.text}` cannot be both minimized and maximized")
        phrase.parser.finish()
        return []

    state_maximize = state_minimize

    def point(self, phrase: Phrase) -> list[Term]:
        terms = phrase.assignments()
        constants = {constant.variable for constant in self.constants}
        for var, value in zip(terms[::2], terms[1::2], strict=True):
            if var in constants or not value.free <= constants:
                raise phrase.sentence.error(f"`{var.name}` must be a fixed variable, and its value must mention none")
        return terms

    def state_instance(self, phrase: Phrase) -> list[Item]:
        terms, by, sentence = self.point(phrase), phrase.by(), phrase.sentence
        if missing := [var.name for var in self.variables if var not in terms[::2]]:
            raise sentence.error(f"the instance gives no value for {', '.join(missing)}")
        scope = self.outermost.inner()
        scope.opened, scope.labels = (), type(scope.labels)()
        values = dict(zip(terms[::2], terms[1::2], strict=True))
        scope.definitions.update(values)
        scope.definitions.update({var: scope.expand(value) for var, value in self.outermost.definitions.items()})
        self.instance, floor, self.floor = sentence, self.floor, 0
        phrase.parser.finish()
        block, self.floor = self.block(sentence.block, scope), floor
        hints = tuple(hint for asked in by for hint in asked.hints(scope))
        return [Item("instance", sentence.line, hints=hints, block=tuple(block), terms=tuple(terms))]


class GapBlocks(TheoremBlocks):
    """A gap sees the names of the theorem around it, and none of its facts."""

    def __init__(self, around: TheoremBlocks, setting: Setting, implied: Implied) -> None:
        scope = around.outermost.inner()
        scope.opened, scope.labels = (), type(scope.labels)()
        scope.spellings = type(scope.spellings)(dict(scope.spellings))
        scope.setting = setting
        super().__init__(scope, implied)
        self.constants = list(around.constants)
        self.outer = [*around.variables, *(term for term, is_variable in around.outermost.opened if is_variable)]

    def state_fix(self, phrase: Phrase) -> list[Item]:
        """Only `fix` may spell a variable as the theorem does. Any other name that hides one must not capture it."""
        spellings, names = self.outermost.spellings, dict.fromkeys(var.name for var in self.outer)
        for name in names:
            del spellings[name]
        items = super().state_fix(phrase)
        spellings.update(names)
        return items

    def gap(self, sentence: Sentence) -> Outline:
        phrase = Phrase(sentence, self.outermost)
        title = phrase.string("a title")
        phrase.parser.finish()
        outline = self.outline(sentence.block, title, sentence.line, "\n".join(sentence.prose))
        if self.outermost.setting.orders:
            raise sentence.error("a gap cannot hold an order", "write its constant out")
        free = set[Term]().union(*(line.formula.free for line in self.lines))
        names = {constant.variable for constant in self.constants}
        free.update(var for term in _mentioned(outline.items) for var in term.free & names)
        for constant in reversed(self.constants):
            if constant.variable in free:  # a derived value may mention any earlier constant
                earlier = [other.variable for other in self.constants[: self.constants.index(constant)]]
                free.update(constant.parameters, constant.value.free if constant.value else earlier)
        constants = [constant for constant in self.constants if constant.variable in free]
        variables = tuple(dict.fromkeys([*(var for var in self.outer if var in free), *self.variables]))
        if len({var.name for var in variables}) < len(variables):
            raise sentence.error("this gap uses two variables of one name", "rename the one that it fixes")
        statement = outline.statement._replace(variables=variables, constants=tuple(constants))
        return outline._replace(statement=statement)

    def state_refute(self, phrase: Phrase) -> list[Item]:
        label, written = phrase.label(), phrase.formula()
        terms, hints = self.point(phrase) if phrase.parser.accept("at") else [], phrase.hints()
        phrase.parser.finish()
        if phrase.sentence.block:
            raise phrase.sentence.block[0].error("`refute` has no block", "prove what it needs with `have` before it")
        formula = self.outermost.expand(written)
        self.require_public(formula, phrase)
        self.lines.append(Line("refute", formula, (), label))
        return [Item("refute", phrase.sentence.line, len(self.lines) - 1, written, label, 0, hints, (), tuple(terms))]


def _mentioned(items: Sequence[Item]) -> list[Term]:
    """The terms that a proof names outside its lines: witnesses, abbreviations and the arguments of `by`."""
    arguments = [value for item in walk(items) for hint in item.hints for value in hint.values if value]
    return [*(term for item in walk(items) for term in item.terms), *arguments]


class LemmaBlocks(Blocks):
    """A lemma is closed over its parameters and hypotheses. With `proof` false, only its statement is read."""

    def __init__(self, sentence: Sentence, scope: Scope, proof: bool) -> None:
        super().__init__()
        self.sentence, self.outermost, self.proof = sentence, scope, proof
        self.conclusions: list[Term] = []
        self.stated: list[tuple[Term, bool]] = []
        self.source, self.long = "", False

    def outline(self) -> Outline:
        sentence, scope, line = self.sentence, self.outermost, self.sentence.line
        phrase = Phrase(sentence, scope)
        parser = phrase.parser
        if sentence.keyword != "lemma":
            parser.take()
        name, groups = parser.take().text, parser.parameters()
        node = parser.expression() if parser.accept(":") and parser.next.kind != "end" else None
        variables, guards = phrase.declare(groups, [node] if node else [])
        items = [self.fix(var, line, scope) for var in variables]
        items += [self.suppose(guard, scope.expand(guard), line, scope) for guard in guards]
        self.stated = list(scope.opened)
        written = node and phrase.reader.read(node, BOOL)
        hints, self.source = phrase.by(), phrase.source()
        parser.finish()
        if written is None:
            self.long = True
            items += self.block(sentence.block, scope)
            if not self.conclusions:
                raise sentence.error(f"the lemma `{name}` states nothing", "add `: formula`, or a `conclude` line")
            if self.source:
                self.require_no_proof()
            formula = conjunction(*self.conclusions)
            items.append(self.check("goal", Goal(formula, formula, line), scope))
        else:
            formula = scope.expand(written)
            if self.source and (sentence.block or hints):
                raise sentence.error("a lemma has a proof or a source, and not both")
            items += self.opened(sentence.block, scope, Goal(written, formula, line, hints)) if self.proof else []
        for term, is_variable in reversed(self.stated):
            formula = binder("forall", term, formula) if is_variable else make("implies", term, formula)
        for var in sorted(formula.free, key=repr):
            raise sentence.error(f"`{var.name}` was obtained in the proof, so the lemma cannot mention it")
        if self.source:
            self.lines, item = [Line("cite", formula, (), name, self.source)], Item("cite", line, 0, formula, name)
        else:
            item = self.check("lemma", Goal(formula, formula, line), scope, name, items)
        statement = Statement(name, (), (), tuple(self.lines))
        return Outline(statement, (item,), line, "\n".join(sentence.prose), lemmas=tuple(scope.lemmas.values()))

    def require_no_proof(self) -> None:
        """Nothing is checked in a lemma that is taken on trust, so it may hold nothing that looks checked."""
        for inner in self.sentence.block:
            for extra in inner.block if inner.keyword in ("assume", "let", "conclude", "step") else [inner]:
                raise extra.error("a lemma has a proof or a source, and not both", "remove this line, or the source")

    def cases(self, run: Sequence[Sentence], scope: Scope, goal: Goal | None) -> list[Item]:
        return super().cases(run, scope, goal) if self.proof else []

    def citation(self, phrase: Phrase, written: Term, given: Term | None, label: str, source: str) -> Item:
        raise phrase.sentence.error("a lemma's proof cannot cite", "state the citation as a lemma with a source")

    def statement(self, sentence: Sentence, scope: Scope) -> list[Item]:
        long_form = scope is self.outermost and sentence.keyword in ("assume", "conclude") and self.long
        if long_form:
            return (self.hypotheses if sentence.keyword == "assume" else self.conclusion)(Phrase(sentence, scope))
        if self.proof:
            return super().statement(sentence, scope)
        try:
            return super().statement(sentence, scope) if sentence.keyword == "let" else []
        except InputError:  # it may mention what the proof obtains; reading the proof reports a real fault
            return []

    def hypotheses(self, phrase: Phrase) -> list[Item]:
        scope, items = self.outermost, []
        if self.conclusions:
            raise phrase.sentence.error("a lemma's hypotheses come before its conclusions", "move it up")
        for label, written in phrase.parser.listed(lambda: (phrase.label(), phrase.formula())):
            items.append(self.suppose(written, scope.expand(written), phrase.sentence.line, scope))
            self.stated.append(scope.opened[-1])
            if label:
                scope.labels[label] = items[-1].terms
        phrase.parser.finish()
        return items

    def conclusion(self, phrase: Phrase) -> list[Item]:
        tokens = phrase.parser.tokens
        if any(token.kind == "string" for token in tokens):
            if self.conclusions and not self.source:
                raise phrase.sentence.error("a lemma has a proof or a source, and not both")
            _, written, self.source = phrase.label(), phrase.formula(), phrase.source()
            phrase.parser.finish()
            self.conclusions.append(self.outermost.expand(written))
            return []
        if self.source:
            raise phrase.sentence.error("a lemma has a proof or a source, and not both")
        items = self.read_have(phrase, "result")
        links = [self.lines[item.index].formula for item in items if item.kind == "result"]
        self.conclusions.append(joined("and", links))
        return items

    def proved(self, kind: str, goal: Goal, sentences: Sequence[Sentence], scope: Scope, label: str = "") -> Item:
        if self.proof:
            return super().proved(kind, goal, sentences, scope, label)
        return self.check(kind, goal._replace(by=()), scope)
