"""Functions with their arguments: declared ones, built-in ones, and those that convention names."""

from __future__ import annotations

from collections.abc import Sequence

from ...kernel.logic.functions import applied, at_spaces, instance, match_sort, reduced, sort_at
from ...kernel.operators import BINDERS
from ...kernel.sorts import MAT
from ...kernel.terms import INTEGER, REAL, SCALARS, UNARY, Sort, Term, make, number
from ..errors import did_you_mean
from ..meanings import (
    LAW,
    OPEN,
    OUTCOME_POINT,
    Abbreviation,
    Meaning,
    arithmetic,
    as_random,
    binder,
    explicit_sorts,
    joined,
    parameter_sorts,
    settled,
    unknowns_in,
)
from ..notation import CALLED, CONSTANTS, FUNCTIONS, OPERATOR_NAMES, RECIPROCALS
from ..signature import library_symbols
from ..tree import Node, scripted
from .core import at_outcome
from .letters import Letters

MAX_RADICAND_DEPTH = 40  # an odd root repeats its radicand, so nested ones would double in print each time

AVERAGES = {"E": "E", "E_bf": "E", "P": "Pr", "P_bf": "Pr", "Pr": "Pr", "Var": "Var", "Cov": "Cov"}
GREEK_FUNCTIONS = {row.letter: op for op, row in FUNCTIONS.items() if row.letter and op in CALLED}
ON_MATRICES = ("lambda_min", "lambda_max", "inverse", "norm", "trace")
PLAIN_ONLY = ("log10", *RECIPROCALS)


class Calls(Letters):
    def read_name(self, node: Node, wanted: Sort | None) -> Term:
        return self.call(node, node, (), wanted)

    read_builtin = read_name

    def read_call(self, node: Node, wanted: Sort | None) -> Term:
        head, args = node.parts[0], node.parts[1:]
        while head.kind == "call" and not is_gradient(head):
            head, args = head.parts[0], head.parts[1:] + args
        return self.call(node, head, args, wanted)

    def read_entry(self, node: Node, wanted: Sort | None) -> Term:
        """Square brackets after a plain term."""
        head, indices = node.parts[0], node.parts[1:]
        if head.kind == "name" and head.value in (*AVERAGES, *OPERATOR_NAMES) and not self.declared(head.value):
            return self.conventional(node, head.value, indices) or self.unknown(node)
        term = self.term(head)
        if term.sort in SCALARS or term.sort.name == "->":
            raise self.error(node, "only a vector has entries", "for a product write a*[b], for a sequence a(i)")
        return self.entry(term, *(self.checked(index, INTEGER) for index in indices))

    def value(self, node: Node, meaning: Meaning) -> Term:
        return at_outcome(meaning) if isinstance(meaning, Term) else self.application(node, meaning, (), None)

    def call(self, node: Node, head: Node, args: Sequence[Node], wanted: Sort | None) -> Term:
        if head.kind not in ("name", "builtin"):
            return self.scripted_call(node, head, args)
        name = head.value
        meaning = self.meaning(head, name) if head.kind == "name" else None
        if isinstance(meaning, Term) and not args and meaning.op != "symbol":
            return at_outcome(meaning)
        if meaning is None and name.endswith("'"):  # plain text writes f' as one name
            function = head._replace(value=name.rstrip("'"))
            for _ in range(name.count("'") if self.is_function_of_reals(function) else 0):
                function = Node("mark", head.start, head.end, (function,), "prime")
            if function.kind == "mark":
                return self.scripted_call(node, function, args)
        if meaning is None and args and (term := self.conventional(node, name, args)) is not None:
            return term
        choices = self.symbols.get(name, ())
        if not (meaning or choices) and args and name not in CALLED and name not in CONSTANTS:
            choices = library_symbols().get(name, ()) if self.setting.is_claim or head.kind == "builtin" else ()
        if meaning is None and choices:
            meaning = next((symbol for symbol in choices if symbol.sort == wanted), choices[0])
        if meaning is not None:
            return self.application(node, meaning, args, wanted)
        if not args:
            if head.kind == "builtin" and name not in CONSTANTS:
                return self.unknown(node, f"`{self.quote(node)}` needs an argument")
            if name in self.called:
                raise self.error(
                    head, f"`{name}` is a function here", f"write {name}(x), or declare a variable `{name}`"
                )
            return self.named(head, name)
        if name in CONSTANTS:
            return self.application(node, make(CONSTANTS[name]), args, wanted)
        if name in CALLED:
            self.called.add(name if head.kind == "name" else "")
            return self.builtin(node, CALLED[name], args)
        product = f"for a product, write {name}*({self.quote(args[0])})"
        functions = f"the functions are {', '.join(FUNCTIONS)}; " if len(name) > 3 else ""
        known = [*self.names, *self.symbols, *(spelling for spelling, _ in self.bound), *CALLED]
        return self.unknown(node, f"there is no function `{name}`", did_you_mean(name, known, functions + product))

    def scripted_call(self, node: Node, head: Node, args: Sequence[Node]) -> Term:
        """A function that is more than a name: f_i, f', a gradient, or an expectation with a subscript."""
        base, symbol = head.parts[0], scripted(head)
        is_undeclared = base.kind == "builtin" or (base.kind == "name" and not self.declared(base.value))
        if head.kind == "sub" and is_undeclared and base.value in AVERAGES and not self.resolved(head):
            return self.averaged(node, AVERAGES[base.value], args, head.parts[1])
        if head.kind == "^" and head.parts[1].kind == "number" and self.resolved(base):
            return make("pow", self.real(node._replace(parts=(base, *args))), self.real(head.parts[1]))
        if symbol and symbol.name and not self.resolved(head) and not self.is_function_of_reals(head):
            return self.conventional(node, symbol.name, args) or self.unknown(node)
        if base.kind == "builtin" and not is_gradient(head):
            return self.unknown(node)
        function = self.term(head)
        return self.application(node, function, args, None) if function.sort.name == "->" else self.unknown(node)

    def conventional(self, node: Node, name: str, args: Sequence[Node]) -> Term | None:
        """A function in a paper's notation, which leaves out the law and the dimension."""
        name = OPERATOR_NAMES.get(name, name)
        if name in AVERAGES:
            law = self.declared(args[0].value) if args[0].kind == "name" else None
            names_its_law = isinstance(law, Term) and law.sort.name == LAW.name
            is_written_out = name in ("E", "Pr") and len(args) == 2 and args[0].kind != "chain"
            if names_its_law or (is_written_out and self.term(args[0]).sort.name == LAW.name):
                return None
            return self.averaged(node, AVERAGES[name], args)
        if name in GREEK_FUNCTIONS:
            return self.builtin(node, GREEK_FUNCTIONS[name], args)
        if name == "indicator":
            return self.symbol("indicator", self.event(args))
        if name == "nabla":
            function = self.term(args[0])
            if function.sort.name != "->":
                return self.unknown(node, fix="declare the function, as in `f : vec -> real`")
            return self.application(node, self.gradient(node, function), args[1:], None)
        if name == "root" and node.parts[0].kind == "builtin":
            return self.root(node, *map(self.real, args))
        if len(args) != 1 or name not in (*ON_MATRICES, *PLAIN_ONLY):
            return None
        if name in ON_MATRICES:
            return self.on_matrix(node, name, args[0])
        value = self.real(args[0])
        if name == "log10":
            return make("div", make("log", value), make("log", number(10)))
        above, below = RECIPROCALS[name]
        return make("div", make(above, value) if above else number(1), make(below, value))

    def on_matrix(self, node: Node, name: str, arg: Node) -> Term:
        if name == "norm":
            term = self.term(arg)
            return self.symbol("operator_norm" if term.sort == MAT else name, term)
        matrix = self.checked(arg, MAT)
        if name == "inverse":
            return self.inverse(node, matrix)
        return self.symbol(name, matrix) if name == "trace" else self.eigenvalue(node, name, matrix)

    def root(self, node: Node, radicand: Term, degree: Term) -> Term:
        exponent = arithmetic("div", number(1), degree)
        is_odd = degree.op == "num" and degree.sort == INTEGER and degree.data.p % 2 == 1
        if not is_odd or (radicand.op == "num" and radicand.data >= 0):
            return make("pow", radicand, exponent)
        if radicand.depth > MAX_RADICAND_DEPTH:
            raise self.error(node, "the term under this root is too long", "name it with `let`")
        # An odd root of a negative number exists, though the power 1/3 of one does not.
        parts = (make("pow", make("max", part, number(0)), exponent) for part in (radicand, self.negated(radicand)))
        return make("sub", *parts)

    def builtin(self, node: Node, op: str, args: Sequence[Node]) -> Term:
        if op in BINDERS:
            return self.term(Node("binder", node.start, node.end, tuple(args), op))
        count = 1 if op in UNARY else 2
        if len(args) != count and not (op in ("min", "max") and len(args) > 2):
            fix = "write log(x)/log(b) for another base" if op == "log" else ""
            expected = "one argument" if count == 1 else "two arguments"
            return self.unknown(node, f"`{op}` takes {expected}, not {len(args)}", fix)
        if op == "abs":
            return self.magnitude(node, self.term(args[0]))
        values = [self.real(arg) for arg in args]
        return make(op, *values) if count == 1 else joined(op, values)

    def application(self, node: Node, meaning: Meaning, args: Sequence[Node], wanted: Sort | None) -> Term:
        sorts, result = parameter_sorts(meaning)
        if len(args) > len(sorts):
            name = self.quote(node).partition("(")[0].strip()
            if sorts:
                raise self.error(node, f"`{name}` takes {len(sorts)} arguments at most, not {len(args)}")
            product = f"{name}*({self.quote(args[0])})"
            if name in CALLED or name in self.symbols:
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
            return at_outcome(term if meaning.op in ("var", "symbol") else reduced(term))
        parameters, body = [at_spaces(p, spaces) for p in meaning.parameters], at_spaces(meaning.body, spaces)
        for parameter in reversed(parameters[len(values) :]):
            body = binder("fun", parameter, body)
        body = instance(body, dict(zip(parameters, values, strict=False)))
        return at_outcome(reduced(applied(body, *values[len(parameters) :])))

    def arguments(
        self, args: Sequence[Node], sorts: Sequence[Sort], unknowns: set[str], spaces: dict[str, Sort]
    ) -> list[Term]:
        """Read arguments of the given sorts, and record in `spaces` what they show about the `unknowns`."""
        values: dict[int, Term] = {}
        for i in sorted(range(len(args)), key=lambda i: args[i].kind == "fun"):  # the others may tell a `fun` its sort
            missing = (unknowns_in(sorts[i]) & unknowns) - spaces.keys()
            value = self.term(args[i], sort_at(sorts[i], dict.fromkeys(missing, OPEN) | spaces))
            if sorts[i].name == "->" and OUTCOME_POINT in value.free and not explicit_sorts(value)[0]:
                value = as_random(value)
            pattern, found = sorts[i], value.sort
            while missing and pattern.name == found.name == "->":
                match_sort(pattern.args[0], found.args[0], spaces)
                pattern, found = pattern.args[1], found.args[1]
            if missing:
                match_sort(pattern, found, spaces)
            values[i] = self.fitted(args[i], value, sort_at(sorts[i], spaces))
        return [values[i] for i in range(len(args))]


def is_gradient(node: Node) -> bool:
    return node.kind == "call" and (node.parts[0].kind, node.parts[0].value) == ("builtin", "nabla")
