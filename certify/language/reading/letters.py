"""Names, with the subscripts, marks and exponents that may be part of them, and brackets."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from ...kernel.logic.functions import applied, instance, reduced
from ...kernel.sorts import MAT, VEC
from ...kernel.terms import BOOL, INTEGER, REAL, SCALARS, Sort, Term, arrow, make, number, variable
from ..errors import did_you_mean
from ..latex.names import alike, canonical
from ..meanings import OUTCOME_POINT, Meaning, explicit_sorts
from ..notation import CALLED, CONSTANTS
from ..tree import Node, Scripted, mentions, scripted
from .chance import Chance, listed
from .core import ROW, at_outcome

_IDENTITIES = ("I", "I_bf", "Id")


class Letters(Chance, ABC):
    def undeclared(self, node: Node, name: str) -> Term:
        """A name that is used as a value. A subclass may give it any sort."""
        if self.free is not None:
            if name.lower() in ("inf", "oo", "nan"):
                raise self.error(node, f"`{name}` is not a real number", "write `infinity` for the end of a range")
            return self.free.setdefault(name, variable(name))
        if name in CALLED:
            raise self.error(node, f"`{name}` is a function here", f"write {name}(x), or declare a variable `{name}`")
        known = [*self.names, *self.symbols, *(spelling for spelling, _ in self.bound)]
        fix = f"declare it, as in `fix {name} : real`"
        if len(name) > 1 and all(letter in known for letter in name):
            fix = f"for a product, write {'*'.join(name)}"
        raise self.error(node, f"`{name}` is not declared", did_you_mean(name, known, fix))

    def meaning(self, node: Node, name: str) -> Meaning | None:
        r"""In LaTeX a symbol also means a declared name that prints like it: c_1 finds `c1`, and \varepsilon `eps`."""
        meaning, written = self.declared(name), self.source.text[node.start : node.start + 1]
        if node.kind == "name" and written != "\\":
            return meaning
        is_exact = name in self.names or name in (self.free or ())
        found = [name] if is_exact else alike(name, [*(spelling for spelling, _ in self.bound), *self.names])
        if len(found) > 1:
            self.doubt(node, rf"\mathtt{{{found[0]}}}", rf"\mathtt{{{found[1]}}}")
        if found and self.setting.spelled.setdefault(found[0], canonical(name)) != canonical(name):
            raise self.error(node, f"two different symbols here would both be `{found[0]}`", "declare each")
        return self.declared(found[0]) if found else meaning

    @abstractmethod
    def value(self, node: Node, meaning: Meaning) -> Term:
        """What a declared name stands for, without arguments."""

    def has_matrices(self) -> bool:
        meanings = [*self.names.values(), *(var for _, var in self.bound)]
        return any(explicit_sorts(meaning)[1] in (VEC, MAT) for meaning in meanings)

    def named(self, node: Node, name: str) -> Term:
        """A name that is neither declared nor the library's."""
        if name in CONSTANTS:
            return make(CONSTANTS[name])
        if name in _IDENTITIES and self.has_matrices():
            return self.symbol("eye", self.dimension(node))
        stem, _, last = name.rpartition("_")
        meaning = self.declared(stem) if stem else None
        if meaning and last == "bar" and explicit_sorts(meaning) == ([], BOOL):
            return make("not", self.value(node, meaning))
        if meaning and self.takes_index(meaning) and (last.isdigit() or self.declared(last)):
            index = node._replace(kind="number", value=int(last)) if last.isdigit() else node._replace(value=last)
            return self.indexed(node, self.value(node, meaning), index)
        return self.undeclared(node, name)

    def takes_index(self, meaning: Meaning) -> bool:
        sorts, result = explicit_sorts(meaning)
        return bool(sorts) or (result in (VEC, MAT) and self.free is None) or result == VEC

    def resolved(self, node: Node) -> tuple[Meaning, Node | None] | None:
        """The declared name in a symbol such as x_t^*, and its index if that is not part of the name."""
        symbol = scripted(node)
        if symbol is None:
            return None
        if symbol.name and not self.varies(symbol) and (whole := self.meaning(node, symbol.name)):
            return whole, None
        family = symbol.index and self.meaning(node, symbol.family)
        if family and (self.takes_index(family) and (self.free is None or not self.is_label(symbol, family))):
            return family, symbol.index
        return None

    def is_label(self, symbol: Scripted, family: Meaning) -> bool:
        """Where names need no declaration, x_0 beside a vector x is another vector, and not an entry of it."""
        return not explicit_sorts(family)[0] and not self.varies(symbol)

    def varies(self, symbol: Scripted) -> bool:
        return symbol.index is not None and any(mentions(symbol.index, name) for name, _ in self.bound)

    def symbol_value(self, node: Node) -> Term | None:
        if found := self.resolved(node):
            value = self.value(node, found[0])
            return self.indexed(node, value, found[1]) if found[1] else value
        return None

    def indexed(self, node: Node, term: Term, index: Node) -> Term:
        """A member of a family, or an entry. In A_{ij} the letters are two indices."""
        parts: Sequence[Node] = listed(index)
        sorts, result = explicit_sorts(term)
        if index.kind == "row" and len(index.parts) <= len(sorts) + 2 * (result == MAT):
            parts = index.parts
        elif index.kind == "number" and 10 < index.value < 100 and term.sort == MAT:
            parts = [index._replace(value=digit) for digit in divmod(int(index.value), 10)]
        for part, sort in zip(parts, sorts, strict=False):
            term = at_outcome(reduced(applied(term, self.checked(part, sort))))
        if len(parts) <= len(sorts):
            return term
        if (term.sort, len(parts) - len(sorts)) not in ((VEC, 1), (MAT, 2)):
            return self.unknown(node)
        return self.entry(term, *(self.checked(part, INTEGER) for part in parts[len(sorts) :]))

    def read_sub(self, node: Node, wanted: Sort | None) -> Term:
        if (value := self.symbol_value(node)) is not None:
            return value
        (base, index), symbol = node.parts, scripted(node)
        if symbol and symbol.family in _IDENTITIES and self.has_matrices() and not self.declared(symbol.family):
            self.setting.sizes.append(self.checked(index, INTEGER))
            return self.symbol("eye", self.setting.sizes[-1] if self.setting.dimension else self.dimension(node))
        if symbol:
            return self.new_symbol(node, symbol)
        if base.kind == "tuple" and base.value in ("‖‖", "||", "⟨⟩"):
            return self.measured(node, base, index)
        if base.kind == "tuple" and base.value == ".|":
            return self.evaluated(node, base.parts[0], index)
        term = self.term(_rounded(base))
        if term.sort in SCALARS:
            is_positive_part = base.kind == "tuple" and node.value == "plus"
            return make("max", term, number(0)) if is_positive_part else self.unknown(node)
        return self.indexed(node, term, index)

    def new_symbol(self, node: Node, symbol: Scripted) -> Term:
        if self.varies(symbol):
            fix = f"declare `{symbol.family} : integer -> real`"
            return self.unknown(node, f"`{self.quote(node)}` changes with the index, so it is not one variable", fix)
        if not symbol.name:
            return self.unknown(node, "this subscript cannot be part of a name", "use letters, digits, + and -")
        return self.undeclared(node, symbol.name)

    def measured(self, node: Node, bracket: Node, subscript: Node) -> Term:
        """A norm or an inner product with a subscript, which names it or is its matrix."""
        terms = [self.term(part) for part in bracket.parts]
        if len(terms) != (2 if bracket.value == "⟨⟩" else 1):
            return self.unknown(node)
        is_matrix = terms[0].sort == VEC and subscript.kind == "name" and self.declared(subscript.value)
        which = (node.value or "?").removeprefix("ell_")
        if len(terms) == 1 and not is_matrix and (norm := self.norm(terms[0], which)) is not None:
            return norm
        if terms[0].sort != VEC or (matrix := self.term(subscript)).sort != MAT:
            return self.unknown(node, fix=r"a norm's subscript is 1, 2, \infty, F, op or a matrix")
        form = self.inner(terms[0], self.times(matrix, terms[-1]))
        return form if len(terms) == 2 else make("sqrt", form)

    def evaluated(self, node: Node, body: Node, place: Node) -> Term:
        """A term at a value of one of its variables."""
        is_equation = place.kind == "chain" and [sign.kind for sign in place.value] == ["="]
        symbol = scripted(place.parts[0]) if is_equation else None
        if not symbol or not symbol.name:
            return self.unknown(node)
        value = self.real(place.parts[1])
        with self.scope() as guards:
            var = self.introduce(symbol.name, REAL)
            guards.append(make("eq", var, value))
            return instance(self.term(body), {var: value})

    def read_mark(self, node: Node, wanted: Sort | None) -> Term:
        if (value := self.symbol_value(node)) is not None:
            return value
        base, mark, symbol = node.parts[0], node.value, scripted(node)
        if symbol and mark in ("prime", "star"):
            found = self.resolved(base) or base.kind == "mark"
            if not found or mark == "star" or not self.is_function_of_reals(base):
                return self.new_symbol(node, symbol)
        term = self.term(_rounded(base))
        if mark == "top" and term.sort in (VEC, MAT, ROW):
            return self.transposed(term)
        if mark == "prime" and term.sort == arrow(REAL, REAL):
            return self.differentiated(term)
        if mark == "complement" and term.sort == BOOL:
            return make("not", term)
        if mark in ("plus", "minus") and term.sort in SCALARS:
            if symbol and OUTCOME_POINT not in term.free:
                self.doubt(node, f"the {'positive' if mark == 'plus' else 'negative'} part", "another variable")
            return make("max", term if mark == "plus" else self.negated(term), number(0))
        return self.unknown(node)

    def is_function_of_reals(self, node: Node) -> bool:
        while node.kind == "mark" and node.value == "prime":
            node = node.parts[0]
        found = self.resolved(node)
        return found is not None and explicit_sorts(found[0])[0][-1:] == [REAL]

    def read_power(self, node: Node, wanted: Sort | None) -> Term:
        base, exponent = node.parts
        term = self.term(base)
        letter = exponent.value if exponent.kind == "name" else ""
        if term.sort in SCALARS:
            if node.value == "label" and scripted(base) and term.op != "e":
                self.doubt(node, f"the power {self.quote(base)}^{{{self.quote(exponent)[1:-1]}}}", "a label")
            return make("pow", term, self.real(exponent))
        if term.sort == BOOL and letter in ("c", "C"):
            return make("not", term)
        if term.sort in (VEC, MAT, ROW) and letter == "T":
            if term.sort == MAT and self.declared("T"):
                self.doubt(node, "the transpose", "the power T")
            return self.transposed(term)
        if term.sort == MAT:
            return self.matrix_power(node, term, self.term(exponent))
        if explicit_sorts(term)[0][:1] == [INTEGER]:  # a sequence has no powers, so this is an index
            return self.indexed(node, term, exponent)
        return self.unknown(node) if term.sort == VEC else self.fitted(base, term, REAL)

    def read_tuple(self, node: Node, wanted: Sort | None) -> Term:
        parts, brackets = node.parts, node.value
        if brackets == "⟨⟩" and len(parts) == 2:
            left, right = map(self.term, parts)
            return self.inner(self.fitted(parts[0], left, right.sort) if left.op == "num" else left, right)
        if brackets == "()" and len(parts) == 2 and "pair" in self.symbols:
            return self.term(Node("call", node.start, node.end, (Node("builtin", 0, 0, (), "pair"), *parts)), wanted)
        if brackets == "{}" and any(part.kind == "chain" for part in parts):
            return self.event(parts)
        if len(parts) != 1 or brackets not in ("()", "[]", "{}", "||", "‖‖"):
            why = "brackets hold one term" if brackets == "()" else ""
            return self.unknown(node, why, "write numbers with a decimal point and no commas" if why else "")
        if brackets == "||":
            return self.magnitude(node, self.term(parts[0]))
        if brackets == "‖‖":
            return self.norm(self.term(parts[0])) or self.unknown(node)
        term = self.term(parts[0], wanted)
        if brackets != "()" and not parts[0].parts and term.sort in SCALARS:
            return self.unknown(node, "these brackets may mean a set, or an integer or fractional part", "use ( )")
        return term


def _rounded(base: Node) -> Node:
    """Square brackets under a script, as in [x]_+, only group."""
    return base._replace(value="()") if (base.kind, base.value) == ("tuple", "[]") else base
