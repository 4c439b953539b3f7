"""Giving a parsed formula its meaning: names are looked up, sorts are checked, abbreviations are expanded."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from ..kernel.errors import Rejected
from ..kernel.logic.functions import applied, at_spaces, instance, match_sort, reduced, sort_at
from ..kernel.operators import BINDERS
from ..kernel.printing import show_sort
from ..kernel.terms import (
    BOOL,
    END,
    EXTENDED,
    INTEGER,
    REAL,
    SCALARS,
    UNARY,
    Sort,
    Term,
    fits,
    make,
    number,
    variable,
)
from .errors import InputError, Source, did_you_mean
from .meanings import (
    OPEN,
    Abbreviation,
    Meaning,
    arithmetic,
    binder,
    joined,
    parameter_sorts,
    settled,
    spelled_out,
    unknowns_in,
)
from .syntax import RELATIONS, Group, Node
from .tokens import Token

CONSTANTS = {"e": "e", "pi": "pi", "π": "pi", "true": "true", "false": "false"}
CONSTANTS |= {"infinity": "infinity", "minus_infinity": "minus_infinity"}
FUNCTIONS = {name: name for name in [*sorted(UNARY - {"neg"}), "binomial", "min", "max"]}
FUNCTIONS |= {op: op for op, row in BINDERS.items() if row.others}
FUNCTIONS |= {"ln": "log", "arctan": "atan", "Γ": "gamma"}
_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "div", "^": "pow"}
_CONNECTIVES = {"and": "and", "or": "or", "=>": "implies", "<=>": "iff"}


class Reader:
    """Turns trees into terms. With a dictionary `free`, an undeclared name becomes a real variable, recorded there."""

    def __init__(
        self,
        source: Source,
        names: Mapping[str, Meaning],
        symbols: Mapping[str, Sequence[Term]] | None = None,
        free: dict[str, Term] | None = None,
    ) -> None:
        self.source, self.names, self.symbols, self.free = source, names, symbols or {}, free
        self.bound: list[tuple[str, Term]] = []
        self.called: set[str] = set()

    def error(self, node: Node, message: str, fix: str = "") -> InputError:
        return self.source.error(node.start, message, fix)

    def quote(self, node: Node) -> str:
        text = " ".join(self.source.text[node.start : node.end].split())
        return text if len(text) <= 60 else text[:57] + "..."

    @contextmanager
    def located(self, place: Node | Token) -> Iterator[None]:
        """Report at this place whatever the kernel refuses to build."""
        try:
            yield
        except Rejected as why:
            raise self.source.error(place.start, str(why)) from None

    def read(self, node: Node, wanted: Sort | None = None) -> Term:
        """The term, which must fit the sort `wanted` if one is given."""
        with self.located(node):
            return self.checked(node, wanted)

    def checked(self, node: Node, wanted: Sort | None) -> Term:
        term = self.term(node, wanted)
        return term if wanted is None else self.fitted(node, term, wanted)

    def fitted(self, node: Node, term: Term, wanted: Sort) -> Term:
        if fits(term.sort, wanted):
            return term
        if term is number(0):
            for zero in self.symbols.get("zero", ()):
                if zero.sort == wanted:
                    return zero
        if wanted == BOOL:
            raise self.error(node, f"`{self.quote(node)}` is not a formula", "compare it with something: <, <=, =, >=")
        if term.sort == EXTENDED:
            fix = "bound it by a real number t, as in `... <= t`, and compute with t"
            raise self.error(node, f"`{self.quote(node)}` may be infinite, so it can only be compared", fix)
        found = "a formula" if term.sort == BOOL else f"of sort {show_sort(term.sort)}"
        fix = "give the variable its sort, as in `forall u : vec: ...`" if "#" in repr(term)[:80] else ""
        raise self.error(node, f"`{self.quote(node)}` is {found}, but {show_sort(wanted)} is needed here", fix)

    def term(self, node: Node, wanted: Sort | None = None) -> Term:
        """The term; `wanted` only guides the choice of sorts that the text leaves open."""
        kind, parts = node.kind, node.parts
        if kind == "number":
            return number(node.value)
        if kind == "typed":
            raise self.error(node, "only the variable of a binder has a sort here")
        if kind in ("name", "builtin"):
            return self.call(node, node, (), wanted)
        if kind == "call":
            head, args = parts[0], parts[1:]
            while head.kind == "call":
                head, args = head.parts[0], head.parts[1:] + args
            return self.call(node, head, args, wanted)
        if kind in _ARITHMETIC or kind in _CONNECTIVES:
            return self.operations(node)
        if kind == "chain":
            return joined("and", self.links(node))
        if kind == "tuple":
            if len(parts) == 1:
                return self.term(parts[0], wanted)
            if len(parts) > 2 or "pair" not in self.symbols:
                raise self.error(node, "brackets hold one term", "write numbers with a decimal point and no commas")
            return self.application(node, self.symbols["pair"][0], parts, wanted)
        if kind == "entry":
            if "entry" not in self.symbols:
                raise self.error(node, "only a vector has entries", "for a product write a*[b], for a sequence a(i)")
            return self.application(node, self.symbols["entry"][0], parts, wanted)
        if kind == "neg":
            inner = self.term(parts[0])
            if inner.op == "infinity":
                return make("minus_infinity")
            if inner.sort not in SCALARS:
                return self.overloaded(node, "*", number(-1), inner, (parts[0], parts[0]))
            return number(-inner.data) if inner.op == "num" else make("neg", inner)
        if kind in ("not", "!"):
            return make("not" if kind == "not" else "factorial", self.checked(parts[0], REAL if kind == "!" else BOOL))
        return self.binding(node, wanted)

    def operations(self, node: Node) -> Term:
        pending = []  # a long sum leans left, so walk down that side without recursion
        while node.kind in _ARITHMETIC or node.kind in _CONNECTIVES:
            pending.append(node)
            node = node.parts[0]
        left = self.term(node)
        for step in reversed(pending):
            right = self.term(step.parts[1])
            if step.kind in _CONNECTIVES:
                if step.kind == "=>" and left.sort in SCALARS:
                    raise self.source.error(step.value, "`=>` means implies, and joins formulas", "write `>=`")
                left, right = self.fitted(step.parts[0], left, BOOL), self.fitted(step.parts[1], right, BOOL)
                if step.kind == "<=>":
                    left = make("and", make("implies", left, right), make("implies", right, left))
                else:
                    left = make(_CONNECTIVES[step.kind], left, right)
            elif left.sort not in SCALARS or right.sort not in SCALARS:
                left = self.overloaded(step, step.kind, left, right, step.parts)
            else:
                left = arithmetic(_ARITHMETIC[step.kind], left, right)
        return left

    def overloaded(self, node: Node, sign: str, left: Term, right: Term, sides: Sequence[Node]) -> Term:
        """The library declares `+` and `*`; `u - v`, `u*t` and `u/t` are written with those."""
        for side, term in zip(sides, (left, right), strict=True):
            if term.sort in (BOOL, EXTENDED) or term.sort.name == "->":
                self.fitted(side, term, REAL)
        if sign == "-" and left.sort == right.sort:
            return self.overloaded(node, "+", left, self.overloaded(node, "*", number(-1), right, sides), sides)
        if sign in "*/" and right.sort in SCALARS:
            sign, left, right = "*", right if sign == "*" else arithmetic("div", number(1), right), left
        for symbol in self.symbols.get(sign, ()):
            first, second = parameter_sorts(symbol)[0]
            if fits(left.sort, first) and fits(right.sort, second):
                return applied(symbol, left, right)
        sorts = f"{show_sort(left.sort)} and {show_sort(right.sort)}"
        fix = "a variable is real unless you give its sort, as in `forall u : vec: ...`"
        raise self.error(node, f"`{sign}` does not apply to {sorts}, in `{self.quote(node)}`", fix)

    def links(self, node: Node) -> list[Term]:
        """The comparisons of a chain."""
        sides = [self.term(part) for part in node.parts]
        links = []
        for i, sign in enumerate(node.value):
            left, right = sides[i], sides[i + 1]
            if not {left.sort, right.sort} <= {REAL, INTEGER, EXTENDED, END}:
                sort = right.sort if left.sort in SCALARS else left.sort
                if sign.kind not in ("=", "!=") or sort == BOOL or sort.name == "->":
                    fix = "write `<=>` between formulas" if sort == BOOL else "compare their values or their norms"
                    raise self.source.error(sign.start, f"`{sign.kind}` does not apply to {show_sort(sort)}", fix)
                left, right = self.fitted(node.parts[i], left, sort), self.fitted(node.parts[i + 1], right, sort)
            links.append(make(RELATIONS[sign.kind], left, right))
        return links

    def declared(self, name: str) -> Meaning | None:
        for spelling, var in reversed(self.bound):
            if spelling == name:
                return var
        if name in self.names:
            return self.names[name]
        if self.free and name in self.free:
            return self.free[name]
        if name in FUNCTIONS or name in CONSTANTS or name in self.symbols:
            return None
        for spelling, meaning in (*reversed(self.bound), *self.names.items(), *(self.free or {}).items()):
            if not (name + spelling).isascii() and spelled_out(spelling) == spelled_out(name):
                return meaning
        return None

    def call(self, node: Node, head: Node, args: Sequence[Node], wanted: Sort | None) -> Term:
        name = head.value
        meaning = self.declared(name) if head.kind == "name" else None
        if meaning is None and name in self.symbols:
            choices = self.symbols[name]
            meaning = next((symbol for symbol in choices if symbol.sort == wanted), choices[0])
        if isinstance(meaning, Term) and not args and meaning.op != "symbol":
            return meaning
        if meaning is not None:
            return self.application(node, meaning, args, wanted)
        if name in CONSTANTS:
            return self.application(node, make(CONSTANTS[name]), args, wanted) if args else make(CONSTANTS[name])
        if name in FUNCTIONS and args:
            self.called.add(name if head.kind == "name" else "")
            return self.builtin(node, FUNCTIONS[name], args)
        if self.free is not None and head.kind == "name" and not args and name not in self.called:
            if name.lower() in ("inf", "infinity", "oo", "nan"):
                raise self.error(head, f"`{name}` is not a real number", "state the claim for every finite value")
            return self.free.setdefault(name, variable(name))
        if name in FUNCTIONS:
            raise self.error(head, f"`{name}` is a function here", f"write {name}(x), or declare a variable `{name}`")
        known = [*self.names, *self.symbols, *(spelling for spelling, _ in self.bound), *(FUNCTIONS if args else ())]
        if args:
            product = f"for a product, write {name}*({self.quote(args[0])})"
            fix = did_you_mean(name, known, f"the functions are {', '.join(FUNCTIONS)}; " * (len(name) > 3) + product)
            raise self.error(head, f"there is no function `{name}`", fix)
        fix = f"declare it, as in `fix {name} : real`"
        if len(name) > 1 and all(letter in known for letter in name):
            fix = f"for a product, write {'*'.join(name)}"
        raise self.error(head, f"`{name}` is not declared", did_you_mean(name, known, fix))

    def builtin(self, node: Node, op: str, args: Sequence[Node]) -> Term:
        if op in BINDERS:
            row = BINDERS[op]
            if len(args) != 2 + len(row.others) or args[1].kind not in ("name", "typed"):
                raise self.error(node, f"`{op}` needs a term, a variable and {len(row.others)} more arguments")
            declared = args[1].kind == "typed"
            sort = args[1].value if declared else INTEGER if row.variable == (INTEGER,) else REAL
            outer = [
                self.checked(arg, wanted) for arg, wanted in zip(args[2:], row.others, strict=False) if row.bound == 1
            ]
            with self.scope():
                var = self.introduce((args[1].parts[0] if declared else args[1]).value, sort)
                inner = [self.checked(arg, BOOL) for arg in args[2:] if row.bound == 2]
                return binder(op, var, self.term(args[0]), *inner, *outer)
        count = 1 if op in UNARY else 2
        if len(args) != count and not (op in ("min", "max") and len(args) > 2):
            fix = "write log(x)/log(b) for another base" if op == "log" else ""
            raise self.error(node, f"`{op}` takes {('one argument', 'two arguments')[count - 1]}, not {len(args)}", fix)
        values = [self.checked(arg, REAL) for arg in args]
        return make(op, *values) if count == 1 else joined(op, values)

    def application(self, node: Node, meaning: Meaning, args: Sequence[Node], wanted: Sort | None) -> Term:
        sorts, result = parameter_sorts(meaning)
        if len(args) > len(sorts):
            name = self.quote(node).partition("(")[0].strip()
            if sorts:
                raise self.error(node, f"`{name}` takes {len(sorts)} arguments at most, not {len(args)}")
            product = f"{name}*({self.quote(args[0])})"
            if name in FUNCTIONS or name in self.symbols:
                message = f"the variable `{name}` hides a function, so this has two readings: {product} and "
                raise self.error(node, f"{message}@{self.quote(node)}, the function", "write the one that you mean")
            raise self.error(node, f"`{name}` is not a function", f"for a product, write {product}")
        general = meaning.general if isinstance(meaning, Abbreviation) else meaning.op == "symbol"
        unknowns = set().union(*map(unknowns_in, (*sorts, result))) if general else set()
        spaces: dict[str, Sort] = {}
        if unknowns and wanted and wanted != REAL and settled(wanted) and len(args) == len(sorts):
            match_sort(result, wanted, spaces)
        values = self.arguments(args, sorts, unknowns, spaces)
        if not unknowns <= spaces.keys():
            raise self.error(node, f"the space in `{self.quote(node)}` is not determined", "give all its arguments")
        if isinstance(meaning, Term):
            term = applied(at_spaces(meaning, spaces), *values)
            return term if meaning.op in ("var", "symbol") else reduced(term)
        parameters, body = [at_spaces(p, spaces) for p in meaning.parameters], at_spaces(meaning.body, spaces)
        for parameter in reversed(parameters[len(values) :]):
            body = binder("fun", parameter, body)
        body = instance(body, dict(zip(parameters, values, strict=False)))
        return reduced(applied(body, *values[len(parameters) :]))

    def arguments(
        self, args: Sequence[Node], sorts: Sequence[Sort], unknowns: set[str], spaces: dict[str, Sort]
    ) -> list[Term]:
        """Read arguments of the given sorts, and record in `spaces` what they show about the `unknowns`."""
        values: dict[int, Term] = {}
        for i in sorted(range(len(args)), key=lambda i: args[i].kind == "fun"):  # the others may tell a `fun` its sort
            missing = (unknowns_in(sorts[i]) & unknowns) - spaces.keys()
            value = self.term(args[i], sort_at(sorts[i], dict.fromkeys(missing, OPEN) | spaces))
            pattern, found = sorts[i], value.sort
            while missing and pattern.name == found.name == "->":
                match_sort(pattern.args[0], found.args[0], spaces)
                pattern, found = pattern.args[1], found.args[1]
            if missing:
                match_sort(pattern, found, spaces)
            values[i] = self.fitted(args[i], value, sort_at(sorts[i], spaces))
        return [values[i] for i in range(len(args))]

    @contextmanager
    def scope(self) -> Iterator[None]:
        depth = len(self.bound)
        yield
        del self.bound[depth:]

    def introduce(self, name: str, sort: Sort) -> Term:
        """A variable that no text can spell, so that no abbreviation is captured by it."""
        self.bound.append((name, variable(f"{name}#{len(self.bound)}", sort)))
        return self.bound[-1][1]

    def binding(self, node: Node, wanted: Sort | None) -> Term:
        body, layers = node.parts[0], list[tuple[Term, list[Term]]]()
        with self.scope():
            for group in node.value:
                limits = self.limits(group)
                if node.kind == "fun" and limits:
                    raise self.error(node, "a function's variable has a sort but no range", "write `fun i : integer:`")
                for name in group.names:
                    expected = None
                    if node.kind == "fun" and wanted is not None and wanted.name == "->":
                        expected, wanted = wanted.args
                    if expected is not None and not settled(expected):
                        expected = None
                    var = self.introduce(name.text, group.sort or expected or self.inferred(name.text, node.parts))
                    other = layers[-1][0] if group.distinct and name is group.names[1] else None
                    layers.append((var, self.guards(group, var, limits, other)))
            term = self.term(body, wanted) if node.kind == "fun" else self.checked(body, BOOL)
        for var, guards in reversed(layers):
            for guard in reversed(guards):
                term = make("implies" if node.kind == "forall" else "and", guard, term)
            term = binder(node.kind, var, term)
        return reduced(term) if node.kind == "fun" else term

    def limits(self, group: Group) -> list[Term]:
        return [self.read(limit, REAL) for limit in ((group.bound[1],) if group.bound else group.limits)]

    def guards(self, group: Group, var: Term, limits: Sequence[Term], other: Term | None) -> list[Term]:
        """What a group's range says about one of its variables."""
        if group.bound:
            return [make(RELATIONS[group.bound[0].kind], var, limits[0])]
        guards = [make("and", make("le", limits[0], var), make("le", var, limits[1]))] if limits else []
        return [*guards, make("ne", other, var)] if other else guards

    def inferred(self, name: str, nodes: Sequence[Node]) -> Sort:
        """The sort of the first place where the name is a whole argument of a known function, else real."""
        pending = list(reversed(nodes))
        while pending:
            node = pending.pop()
            if node.kind == "call" and node.parts[0].kind == "name":
                head = node.parts[0].value
                meaning = self.declared(head) or next(iter(self.symbols.get(head, ())), None)
                for arg, sort in zip(node.parts[1:], parameter_sorts(meaning)[0] if meaning else (), strict=False):
                    rigid = isinstance(meaning, Term) and meaning.op == "var"
                    if arg.kind == "name" and arg.value == name and (rigid or not unknowns_in(sort)):
                        return sort
            binds = node.kind in ("forall", "exists", "fun")
            if not (binds and any(token.text == name for group in node.value for token in group.names)):
                pending.extend(reversed(node.parts))
        return REAL
