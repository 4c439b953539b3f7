"""Sorts from use, for names that nobody declared: what stands in a norm is a vector, and so on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..kernel.sorts import BOOL, INTEGER, MAT, REAL, VEC, Sort, arrow
from .cues import (
    OPERATORS,
    SAME_SORT,
    alike_parts,
    is_inequality,
    is_negative,
    is_transposed,
    is_wide,
    operator_of,
    standing_alone,
)
from .meanings import OUTCOME
from .notation import CALLED
from .tree import Node, bound_names, number_set, scripted, unbound, unscripted, walk

Signature = tuple[list[Sort], Sort]  # the sorts of a name's arguments, and of its value

_AVERAGES = ("E", "Pr", "Var", "Cov")
_MATRIX_LETTERS = ("A", "B", "H", "M", "Q", "Sigma", "Lambda")
_CONSTANT_LETTERS = ("C", "D", "G", "K", "L", "N", "R", "T", "Delta")
_RANDOM_LETTERS = ("S", "U", "V", "W", "X", "Y", "Z", "xi")
_FUNCTION_LETTERS = ("f", "g", "h", "F", "ell", "phi", "varphi", "psi")
_COUNTS = ("d", "k", "m", "n", "K", "M", "N", "T")
_OF_MATRICES = ("symmetric", "positive semidefinite", "positive definite", "invertible", "orthogonal")
_OF_RANDOM = ("independent", "iid", "identically distributed", "measurable")
_OF_FUNCTIONS = ("convex", "concave", "smooth", "lipschitz", "differentiable", "continuous", "increasing", "decreasing")
_ROUNDS = 3  # in which sorts pass from one side of an equation or a sum to the other


def inferred_sorts(nodes: Sequence[Node], known: Mapping[str, Signature] | None = None) -> dict[str, Sort]:
    """The sorts of the free names that their uses show not to be real numbers."""
    uses = _Uses(nodes, known or {})
    names = {*uses.values, *uses.functions, *uses.sequences, *uses.random} - uses.known.keys() - uses.bound
    return {name: uses.sort(name) for name in sorted(names)}


def sort_of_bound(name: str, nodes: Sequence[Node], known: Mapping[str, Signature]) -> Sort:
    """The sort of a bound variable. Where its uses say nothing, it has that of the name which it hides."""
    uses = _Uses(nodes, {other: signature for other, signature in known.items() if other != name})
    parameters, hidden = known.get(name, ([], REAL))
    if name in uses.counted:
        return INTEGER
    return uses.values.get(name, REAL if parameters or hidden == BOOL else hidden)


def _stem(name: str) -> str:
    return name.partition("_")[0]


class _Uses:
    def __init__(self, nodes: Sequence[Node], known: Mapping[str, Signature]) -> None:
        self.known = known
        self.values: dict[str, Sort] = {}  # the sort of a name's value, where that is not real
        self.functions: dict[str, Sort] = {}  # that of its argument
        self.sequences: dict[str, int] = {}  # the number of its indices
        self.random: set[str] = set()
        self.counted: set[str] = set()  # the names in factorials
        every = [node for root in nodes for node in walk(root)]
        self.indices = {name for node in every for name in bound_names(node)}
        self.bound = self.indices - {name for root in nodes for name in unbound(root)}
        self.alone = {node.value for root in nodes for node in standing_alone(root)}
        for node in every:
            self.find_families(node)
        self.is_wide = bool(self.sequences or self.functions) or any(map(is_wide, every))
        exponents = sum(node.kind == "^" and is_transposed(node) for node in every)
        self.t_transposes = "T" not in known and exponents == sum(node.value == "T" for node in every if not node.parts)
        self.roots = [self.with_calls(root) for root in nodes]
        self.nodes = [node for root in self.roots for node in walk(root)]
        self.numbers = {self.name(side) for node in self.nodes if is_inequality(node) for side in node.parts}
        for _ in range(_ROUNDS):
            before = dict(self.values), dict(self.functions)
            for node in self.nodes:
                self.visit(node)
            if before == (self.values, self.functions):
                break
        self.find_random()

    def sort(self, name: str) -> Sort:
        sort = self.values.get(name, REAL)
        if name in self.sequences and name in self.alone and sort in (VEC, MAT):
            self.sequences.pop(name)  # its subscripts are entries
        if name in self.random and name not in self.functions:
            sort = arrow(OUTCOME, sort)
        if name in self.functions:
            sort = arrow(self.functions[name], sort)
        for _ in range(self.sequences.get(name, 0)):
            sort = arrow(INTEGER, sort)
        return sort

    def find_families(self, node: Node) -> None:
        """Sequences and functions, which decide how the names around them are read."""
        symbol = scripted(node)
        if symbol and symbol.index and symbol.family not in OPERATORS:
            varying = {part.value for part in walk(symbol.index) if part.kind == "name"} & self.indices
            if varying:
                is_double = symbol.index.kind == "list" or (symbol.index.kind == "row" and len(varying) > 1)
                self.sequences[symbol.family] = len(symbol.index.parts) if is_double else 1
        if node.kind == "phrase":
            for subject in filter(None, map(scripted, node.parts[1:])):
                if node.value.split()[-1] in _OF_FUNCTIONS:
                    self.functions.setdefault(subject.family, REAL)
                if subject.index and len(node.parts) == 2:
                    self.sequences.setdefault(subject.family, 1)
        if node.kind == "call" and node.parts[0].value in ("sum", "product", "series") and len(node.parts) > 3:
            for call in walk(node.parts[1]):  # plain text writes a_i as a(i)
                is_member = call.kind == "call" and [part.value for part in call.parts[1:]] == bound_names(node)
                name = call.parts[0].value if is_member else ""
                if name and name not in (*CALLED, *self.alone, *OPERATORS) and len(name) < 3:
                    self.sequences[name] = 1
        if operator_of(node) == "nabla" and (function := scripted(node.parts[1])):
            self.functions[function.family] = VEC

    def with_calls(self, node: Node) -> Node:
        """The tree with each function of a row joined to its bracket."""
        parts = [self.with_calls(part) for part in node.parts]
        if node.kind != "row":
            return node._replace(parts=tuple(parts))
        factors = parts[:1]
        for part in parts[1:]:
            head, bracket = factors[-1], unscripted(part)
            if bracket.kind == "tuple" and bracket.value in ("()", "[]", "{}") and self.is_function(head):
                call = Node("call", head.start, part.end, (head, *bracket.parts), bracket.value)
                factors[-1] = call if part is bracket else part._replace(parts=(call, *part.parts[1:]))
            else:
                factors.append(part)
        return node._replace(parts=tuple(factors)) if len(factors) > 1 else factors[0]

    def is_function(self, head: Node) -> bool:
        symbol = scripted(head)
        if symbol is None:
            return operator_of(head) == "nabla" and len(head.parts) == 2
        name = symbol.family.replace("_prime", "")
        if name in self.known:
            return len(self.known[name][0]) > (symbol.index is not None)
        if name in self.functions or (name not in self.alone and {name, symbol.name} & OPERATORS.keys()):
            return True
        return (self.is_wide or name != symbol.family) and name in _FUNCTION_LETTERS and name not in self.alone

    def name(self, node: Node) -> str:
        """The name whose sort a symbol shows, or nothing."""
        is_member = node.kind == "call" and node.parts[0].kind == "name" and node.parts[0].value in self.sequences
        symbol = scripted(node.parts[0] if is_member and node.parts[0].value not in self.functions else node)
        if symbol is None:
            return ""
        if symbol.family in self.sequences or symbol.family in self.known:
            return symbol.name if symbol.name and symbol.name in self.known else symbol.family
        stem, _, last = symbol.family.rpartition("_")  # plain text writes a_0 as one name
        return stem if stem in self.sequences and last.isdigit() else symbol.name or ""

    def sort_of(self, node: Node) -> Sort:
        """The sort of a term, as far as it is known."""
        if name := self.name(node):
            return self.known[name][1] if name in self.known else self.values.get(name, REAL)
        if is_transposed(node):
            return MAT if self.sort_of(node.parts[0]) == MAT else REAL
        if node.kind in ("row", "*"):
            sorts = [self.sort_of(part) for part in node.parts]
            rows = [part for part in node.parts if is_transposed(part) and self.sort_of(part.parts[0]) == VEC]
            if rows or sorts.count(VEC) > 1:
                return MAT if rows[-1:] == [node.parts[-1]] else REAL
            if MAT not in sorts:
                return VEC if VEC in sorts else REAL
            last = self.name(node.parts[-1])
            return VEC if VEC in sorts or (last.islower() and last not in self.numbers) else MAT
        if operator_of(node) == "nabla" or (node.kind == "call" and operator_of(node.parts[0]) == "nabla"):
            return VEC
        return next((sort for part in alike_parts(node) if (sort := self.sort_of(part)) in (VEC, MAT)), REAL)

    def expect(self, node: Node, sort: Sort) -> None:
        if name := self.name(node):
            if (
                name not in self.known
                and name not in ("I", "e", "pi")
                and (sort == INTEGER or name not in self.numbers)
            ):
                self.values.setdefault(name, sort)
        elif node.kind in ("row", "*") and sort in (VEC, MAT):
            self.expect_product(node.parts, sort)
        elif sort == BOOL:
            for part in node.parts if node.kind in ("meet", "tuple", "list", "given") else node.parts[:1]:
                if node.kind != "chain" and (node.kind != "given" or part is node.parts[0]):
                    self.expect(part, BOOL)
        elif sort == INTEGER:
            for part in node.parts if node.kind in (*SAME_SORT, "row", "*", "list", "tuple") else ():
                self.expect(part, INTEGER)
        else:
            for part in alike_parts(node):
                self.expect(part, sort)

    def expect_product(self, factors: Sequence[Node], sort: Sort) -> None:
        if sort == VEC and VEC not in map(self.sort_of, factors):
            self.expect(factors[-1], VEC)
        for factor in factors[:-1] if sort == VEC else factors:
            is_among_matrices = sort == MAT and factor is not factors[0] and self.name(factor).isupper()
            if (is_among_matrices or self.looks_like_matrix(factor)) and self.sort_of(factor) != VEC:
                self.expect(factor, MAT)

    def looks_like_matrix(self, node: Node, letters: Sequence[str] = ()) -> bool:
        """By its capital letter, as convention has it."""
        if name := self.name(node):
            stem = _stem(name)
            is_capital = stem in letters if letters else stem[0].isupper() and stem not in _CONSTANT_LETTERS
            return (is_capital and name not in self.numbers) or stem == "I" or self.sort_of(node) == MAT
        parts = node.parts[-1:] if node.kind in ("row", "*") else alike_parts(node)
        return self.sort_of(node) == MAT or any(self.looks_like_matrix(part, letters) for part in parts)

    def visit(self, node: Node) -> None:
        kind, parts, operator = node.kind, node.parts, operator_of(node)
        if operator:
            self.visit_operator(operator, parts[1:])
        elif kind == "call":
            self.visit_call(parts[0], parts[1:])
        elif kind == "sub":
            self.visit_subscript(node)
        elif kind == "tuple" and node.value in ("‖‖", "⟨⟩"):
            self.visit_operator("norm", parts)
        elif kind == "mark" and is_transposed(node):
            self.expect(parts[0], MAT if self.looks_like_matrix(parts[0]) else VEC)
        elif kind == "row":
            for at, part in enumerate(parts[:-1]):
                if is_transposed(part) and self.is_wide and self.t_transposes and self.name(part.parts[0]) != "e":
                    self.expect(part.parts[0], MAT if self.looks_like_matrix(part.parts[0]) else VEC)
                is_row = is_transposed(part) and self.sort_of(part.parts[0]) == VEC
                if is_row or (self.sort_of(part) == MAT and not self.looks_like_matrix(parts[-1])):
                    self.expect_product(parts[at + 1 :], VEC)
                elif self.sort_of(part) == MAT:
                    self.expect_product(parts, MAT)
        elif kind == "chain":
            self.visit_chain(node)
        elif kind in ("+", "-") and (sort := self.sort_of(node)) != REAL:
            self.expect(node, sort)
        elif kind == "list" and len(parts) > 2 and parts[-2].value == r"\dots" and parts[0].kind == "chain":
            self.expect(parts[0].parts[0], INTEGER)
            self.expect(parts[-1], INTEGER)
        elif kind == "over" and node.value in ("sum", "product", "union", "intersection"):
            if parts[2].kind != "nothing":
                self.expect(parts[2], INTEGER)
                self.expect(parts[1].parts[-1] if parts[1].parts else parts[1], INTEGER)
            else:  # in a range such as k <= x, only the customary letters are whole
                counts = [part for part in walk(parts[1]) if part.kind == "name" and part.value in _COUNTS]
                for count in counts or [part for part in self.nodes if (part.kind, part.value) == ("name", "n")]:
                    self.expect(count, INTEGER)
        elif kind == "!" or (kind == "^" and parts[0].kind == "tuple" and is_negative(parts[0])):
            self.expect_counted(parts[-1])
        elif kind == "phrase" and node.value in _OF_MATRICES:
            for subject in parts[1:]:
                self.expect(subject, MAT)

    def expect_counted(self, node: Node) -> None:
        """A factorial makes only a bound variable an integer: a free one stays real, and is owed to be whole."""
        for part in walk(node):
            if part.kind == "name" and part.value not in self.known:
                self.counted.add(part.value)

    def visit_operator(self, operator: str, args: Sequence[Node]) -> None:
        for arg in args:
            if operator in ("norm", "inner"):
                self.expect(arg, MAT if self.looks_like_matrix(arg, _MATRIX_LETTERS) else VEC)
            elif operator in ("trace", "transpose"):
                self.expect(arg, MAT)
            elif operator in ("Pr", "indicator"):
                self.expect(arg, BOOL)
            elif operator == "nabla" and arg is not args[0]:
                self.expect(arg, VEC)

    def visit_call(self, head: Node, args: Sequence[Node]) -> None:
        symbol = scripted(head)
        name = symbol.family.replace("_prime", "") if symbol else ""
        if operator_of(head) == "nabla":
            self.visit_call(head.parts[1], args)
        elif head.value in ("binomial", "factorial"):
            for arg in args:
                self.expect_counted(arg)
        elif name in self.sequences and name not in self.functions and head.kind == "name":
            self.expect(args[0], INTEGER)
        elif name in self.known:
            for arg, sort in zip(reversed(args), reversed(self.known[name][0]), strict=False):
                if sort != REAL:
                    self.expect(arg, sort)
        elif len(args) == 1 and name not in OPERATORS and self.is_function(head):
            if self.functions.setdefault(name, REAL) == REAL:
                self.functions[name] = self.sort_of(args[0])
            if self.functions[name] != REAL:
                self.expect(args[0], self.functions[name])

    def visit_subscript(self, node: Node) -> None:
        (base, index), symbol = node.parts, scripted(node)
        if base.kind == "tuple" and base.value == "‖‖" and base.parts:
            if node.value in ("F", "op"):
                self.expect(base.parts[0], MAT)
            elif self.looks_like_matrix(index):
                self.expect(index, MAT)
        elif symbol and (symbol.family in self.sequences or symbol.family in self.known):
            is_integer = self.known.get(symbol.family, ([INTEGER], REAL))[0][:1] != [REAL]
            if symbol.name not in self.known and is_integer:
                self.expect(index, INTEGER)
        elif base.value == "E":
            self.expect(index, INTEGER)

    def visit_chain(self, node: Node) -> None:
        for sign, left, right in zip(node.value, node.parts, node.parts[1:], strict=False):
            if sign.kind in ("⪯", "⪰", "≺", "≻"):
                self.expect(left, MAT)
                self.expect(right, MAT)
            elif sign.kind == "=" and (sort := max(self.sort_of(left), self.sort_of(right), key=(VEC, MAT).count)) in (
                VEC,
                MAT,
            ):
                self.expect(left, sort)
                self.expect(right, sort)
            elif sign.kind in ("in", "∉"):
                self.visit_membership(left, right)

    def visit_membership(self, member: Node, space: Node) -> None:
        found = number_set(space)
        if found and found[2]:
            self.expect(member, MAT if found[2].kind == "*" else VEC)
            self.expect(found[2], INTEGER)
        elif found:
            if found[0] != "R" and self.name(member):
                self.expect(member, INTEGER)
        elif space.kind == "meet":
            self.visit_membership(member, space.parts[0])
        elif name := self.name(space):
            self.expect(member, INTEGER)
            if name not in self.known:
                self.values[name], self.functions[name] = BOOL, INTEGER
        elif space.kind == "tuple" and (len(space.parts) == 1 or any(part.kind == "opaque" for part in space.parts)):
            self.expect(member, INTEGER)
            self.expect(space.parts[-1], INTEGER)

    def names_in(self, node: Node) -> list[str]:
        """The names of values in a term, apart from those in an inner expectation."""
        if name := self.name(node):
            is_number = self.values.get(name) == INTEGER or name in self.indices or name in ("e", "pi", "I")
            return [] if is_number or name in self.functions else [name]
        if operator_of(node) in _AVERAGES:
            return []
        parts = (
            node.parts[1:] if node.kind in ("call", "entry") else node.parts[:1] if node.kind == "sub" else node.parts
        )
        return [name for part in parts for name in self.names_in(part)]

    def find_random(self) -> None:
        """What is averaged alone, has a law, or is conditioned on is random, and so are the letters X, Y, Z and their
        like. If that leaves an expectation with nothing random, its names that stand in no other place are."""
        bodies = []
        for node in self.nodes:
            if operator_of(node) in _AVERAGES:
                for arg in node.parts[1:]:
                    bodies += [set(self.names_in(part)) for part in (arg.parts if arg.kind == "given" else (arg,))]
            elif node.kind == "phrase" and node.value in _OF_RANDOM:
                bodies += [set(self.names_in(subject)) for subject in node.parts[1:]]
            elif node.kind == "chain" and node.value[0].kind == "~" and not any(n.kind == "as" for n in self.roots):
                bodies.append(set(self.names_in(node.parts[0])))
        bodies = [{name for name in body if not _stem(name).isupper() or "_cal" not in name} for body in bodies]
        inside = set[str]().union(*bodies)
        outside = {name for root in self.roots for name in self.names_in(root)}
        self.random = {name for body in bodies if len(body) == 1 for name in body}
        self.random |= {name for name in inside if _stem(name) in _RANDOM_LETTERS or self.values.get(name) == BOOL}
        self.random |= {name for name in inside if name in self.sequences and name.isupper()}
        self.random |= {name for name, sort in self.values.items() if sort == BOOL and inside}
        for body in bodies:
            if body.isdisjoint(self.random) and body.isdisjoint(self.known):
                self.random |= body - outside or body
