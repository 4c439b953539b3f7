"""Factors side by side: a product, in which a function takes the bracket after it."""

from __future__ import annotations

from collections.abc import Sequence

from ...kernel.errors import Rejected
from ...kernel.sorts import MAT, VEC
from ...kernel.terms import REAL, Sort, Term
from ..meanings import explicit_sorts
from ..notation import OPERATOR_NAMES, ORDERS
from ..tree import Node, mentions, scripted, unscripted
from .calls import AVERAGES, GREEK_FUNCTIONS, ON_MATRICES, Calls, is_gradient
from .core import ROW

# Letters that, before a bracket, more often name a function than a factor.
FUNCTION_LETTERS = ("f", "g", "h", "F", "G", "ell", "phi", "varphi", "psi", "Psi", "zeta")
_CONVENTIONAL = frozenset({*AVERAGES, *GREEK_FUNCTIONS, *ON_MATRICES, *ORDERS, *OPERATOR_NAMES})


class Rows(Calls):
    def read_row(self, node: Node, wanted: Sort | None) -> Term:
        factors = self.factors(node.parts)
        if len(factors) == 1:
            return self.term(factors[0], wanted)
        terms = []
        for factor in factors:
            term = self.term(factor)
            terms.append(term if term.sort in (VEC, MAT, ROW) else self.fitted(factor, term, REAL))
        try:
            return self.product(terms)
        except Rejected as why:
            return self.unknown(node, f"{why}, in `{self.quote(node)}`", r"write an inner product as x^\top y")

    def read_loose(self, node: Node, wanted: Sort | None) -> Term:
        if len(self.factors(node.parts[0].parts)) > 1:
            self.doubt(node, *node.value)
        return self.term(node.parts[0], wanted)

    def factors(self, parts: Sequence[Node]) -> list[Node]:
        factors = [parts[0]]
        for part in parts[1:]:
            head, bracket = factors[-1], unscripted(part)
            if bracket.kind == "tuple" and bracket.value in ("()", "[]", "{}") and bracket.parts:
                if self.is_function(head, bracket):
                    call = Node("call", head.start, bracket.end, (head, *bracket.parts))
                    factors[-1] = _with_base(part, call)
                    continue
                self.check_product(head, bracket, raised=part is not bracket)
            elif (head.kind, head.value) == ("name", "Delta") and self.is_only_a_prefix("Delta") and scripted(bracket):
                self.doubt(head, rf"\Delta \cdot {self.quote(part)}", f"one variable, the change in {self.quote(part)}")
            factors.append(part)
        return factors

    def is_only_a_prefix(self, name: str) -> bool:
        """Whether nothing shows that a name is a number: it is not declared, and never stands as one."""
        is_declared = name in self.names or any(name == spelling for spelling, _ in self.bound)
        return not is_declared and name not in self.setting.numbers

    def is_function(self, head: Node, bracket: Node) -> bool:
        """Whether the bracket after a factor holds its arguments."""
        if is_gradient(head):
            return True
        if head.kind == "^":
            return self.is_function(head.parts[0], bracket) and not self.is_sequence(head.parts[0])
        if found := self.resolved(head):
            meaning, index = found
            used = 0 if index is None else len(index.parts) if index.kind in ("list", "row") else 1
            return len(explicit_sorts(meaning)[0]) > used
        symbol = scripted(head)
        if symbol is None:
            return False
        name = symbol.name if symbol.name in ON_MATRICES else symbol.family
        if name in _CONVENTIONAL:
            return self.is_only_a_prefix(name) and (symbol.index is None or name not in GREEK_FUNCTIONS)
        return self.is_function_of_reals(head) or (head.kind == "name" and len(name) > 1 and name in self.symbols)

    def is_sequence(self, node: Node) -> bool:
        found = self.resolved(node)
        return found is not None and [sort.name for sort in explicit_sorts(found[0])[0]] == ["integer"]

    def check_product(self, head: Node, bracket: Node, raised: bool) -> None:
        """With no declaration to go by, a(x) is a product only if its brackets are a product's."""
        symbol, inner = scripted(head), bracket.parts[0]
        name = symbol and symbol.name
        if not symbol or not name or name in self.names or any(name == spelling for spelling, _ in self.bound):
            return
        if (self.free is None and name not in ("e", "pi")) or (self.resolved(head) and self.free is None):
            return
        is_sum = inner.kind in ("+", "-", "meet") or (raised and scripted(inner) is None)
        if len(bracket.parts) > 1 or inner.kind in ("given", "chain"):
            is_call = True
        elif head.kind == "name" and mentions(inner, name):
            is_call = False
        elif symbol.stem in FUNCTION_LETTERS or "_cal" in symbol.stem or "mathrm" in self.quote(head):
            is_call = name not in self.setting.numbers
        else:
            is_shift = is_sum and inner.parts[0].kind == "name" and inner.parts[1].kind == "number"
            is_shift = is_shift and inner.kind == "-" and symbol.stem not in ("C", "c", "e", "pi")
            is_call = name not in self.setting.numbers and (not is_sum or is_shift or name in self.setting.functions)
        if is_call:
            shown = self.quote(head)
            self.doubt(head, rf"{shown} \cdot {self.quote(bracket)}", f"a function {shown}, which is not known")


def _with_base(node: Node, base: Node) -> Node:
    """The scripts and factorials of `node`, on another base."""
    if node.kind == "tuple":
        return base
    return node._replace(start=base.start, parts=(_with_base(node.parts[0], base), *node.parts[1:]))
