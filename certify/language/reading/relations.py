"""Formulas: comparisons, membership, connectives and commas."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from ...kernel.printing import show_sort
from ...kernel.sorts import MAT, ORDERED, VEC
from ...kernel.terms import BOOL, END, INTEGER, REAL, SCALARS, TRUE, Sort, Term, arrow, make, number, variable
from ..meanings import OUTCOME_POINT, as_random, binder, joined, surely, under
from ..notation import COMPARISONS
from ..tokens import Token
from ..tree import Node, number_set, require_clear_comma, scripted
from .core import ROW
from .rows import Rows

_CONNECTIVES = {"and": "and", "or": "or", "=>": "implies"}
_LATTICE = {"wedge": ("min", "and"), "vee": ("max", "or"), "intersection": ("", "and"), "union": ("", "or")}
_FIXES = {
    "≈": r"state a bound, such as |a - b| \le 0.001",
    "≪": r"write \lesssim for a bound up to a constant",
    "->": r"add `\text{ as } n \to \infty`",
}
INDEX_SET = arrow(INTEGER, BOOL)


def _equivalent(left: Term, right: Term) -> Term:
    return make("and", make("implies", left, right), make("implies", right, left))


class Relations(Rows):
    def read_connective(self, node: Node, wanted: Sort | None) -> Term:
        pending = []  # a long conjunction leans left, so walk down that side without recursion
        while node.kind in ("and", "or", "=>", "<=>"):
            pending.append(node)
            node = node.parts[0]
        left = self.term(node)
        for step in reversed(pending):
            first, second = step.parts
            if step.kind == "=>" and left.sort in SCALARS:
                raise self.source.error(step.value, "`=>` means implies, and joins formulas", "write `>=`")
            if second.kind in ("=>", "<=>") and "<=>" in (step.kind, second.kind):
                a, b, c = map(self.quote, (first, *second.parts))
                self.doubt(step, f"({a} {step.kind} {b}) {second.kind} {c}", f"{a} {step.kind} ({b} {second.kind} {c})")
            left = self.fitted(first, left, BOOL)
            with self.scope() as guards:
                guards += [left] if step.kind == "=>" else []
                right = self.checked(second, BOOL)
            is_mixed = (OUTCOME_POINT in left.free) != (OUTCOME_POINT in right.free)
            if step.kind in ("=>", "<=>") and is_mixed and not self.in_event:  # X >= 0 => E[X] >= 0
                left, right = surely(left), surely(right) if step.kind == "<=>" else right
            left = _equivalent(left, right) if step.kind == "<=>" else make(_CONNECTIVES[step.kind], left, right)
        return left

    def read_not(self, node: Node, wanted: Sort | None) -> Term:
        return make("not", self.checked(node.parts[0], BOOL))

    def read_meet(self, node: Node, wanted: Sort | None) -> Term:
        """A minimum or a maximum of numbers; `and` or `or` of formulas and events."""
        left, right = map(self.term, node.parts)
        if left.sort == right.sort == BOOL:
            if node.value == "difference":
                return make("and", left, make("not", right))
            return make(_LATTICE[node.value][1], left, right)
        if left.sort in SCALARS and right.sort in SCALARS and node.value in ("wedge", "vee"):
            return make(_LATTICE[node.value][0], left, right)
        return self.unknown(node)

    def read_list(self, node: Node, wanted: Sort | None) -> Term:
        if node.value == "gap":
            place = node._replace(start=node.parts[0].end)
            return self.unknown(place, "only a space parts these formulas", r"join formulas with \text{ and }")
        if any(part.kind in ("or", "=>", "<=>") for part in node.parts):
            place = node._replace(start=node.parts[0].end)
            raise self.error(place, "a comma has no clear scope here", r"write \text{ and }, with brackets")
        return joined("and", [self.checked(part, BOOL) for part in self.separate(node.parts)])

    def separate(self, parts: Sequence[Node]) -> list[Node]:
        """The formulas that commas part. In `a, b > 0` the names share the comparison."""
        for left, right in pairwise(parts):
            require_clear_comma(self.source, left, right)
        formulas: list[Node] = []
        for part in reversed(parts):
            later = formulas[-1] if formulas else part
            is_event = part.kind == "name" and (self.in_event or part.value in ("true", "false"))
            if scripted(part) and not is_event and later.kind == "chain" and scripted(later.parts[0]):
                part = later._replace(start=part.start, parts=(part, *later.parts[1:]))
            formulas.append(part)
        return formulas[::-1]

    def read_chain(self, node: Node, wanted: Sort | None) -> Term:
        return joined("and", self.links(node))

    def links(self, node: Node) -> list[Term]:
        """The comparisons of a chain. One that mentions an inverse first says that there is one."""
        links, known = list[Term](), len(self.provisos)
        sides = [self.term(node.parts[0])]
        for sign, (before, after) in zip(node.value, pairwise(node.parts), strict=True):
            if sign.kind in ("in", "∉"):
                member = self.member(sides[-1], after)
                link = member if sign.kind == "in" else make("not", member)
            elif sign.kind == "~" and OUTCOME_POINT in sides[-1].free:
                link = self.distributed(sides[-1], after)
            elif sign.kind == "⊆" and sides[-1].sort == INDEX_SET:
                i = variable("i#subset", INTEGER)
                link = binder("forall", i, under([make("apply", sides[-1], i)], self.member(i, after)))
            else:
                sides.append(self.term(after))
                link = self.related(sign, before, after, *sides[-2:])
            if after is not node.parts[-1] and len(sides) < len(links) + 2:
                raise self.error(sign, "a chain cannot go on after this", "write two formulas")
            links.append(link)
        provisos = list(dict.fromkeys(self.provisos[known:]))
        del self.provisos[known:]
        return [joined("and", [*provisos, links[0]]), *links[1:]]

    def related(self, sign: Token, before: Node, after: Node, left: Term, right: Term) -> Term:
        kind = "=" if sign.kind in (":=", "=:") else sign.kind
        whole = Node("chain", before.start, after.end, (before, after), (sign,))
        if sign.node is not None:
            return self.unknown(whole, f"cannot read the subscript of `{self.quote(sign)}`")
        if kind in COMPARISONS and left.sort in ORDERED and right.sort in ORDERED:
            return make(COMPARISONS[kind], left, right)
        if kind == r"\perp" and OUTCOME_POINT in left.free & right.free:
            return self.symbol("independent_pair", self.law(whole), as_random(left), as_random(right))
        if kind == r"\perp" and left.sort == right.sort == VEC:
            return make("eq", self.inner(left, right), number(0))
        if kind in ("⪯", "⪰", "≺", "≻"):
            return self.loewner(whole, self.fitted(before, left, MAT), self.fitted(after, right, MAT), kind)
        if left.sort == right.sort == BOOL and OUTCOME_POINT in left.free | right.free:
            if kind in ("⊆", "⊇"):
                return make("implies", left, right) if kind == "⊆" else make("implies", right, left)
            if kind == "=":
                return make("not", left) if right.op == "false" else _equivalent(left, right)
        if kind not in COMPARISONS:
            return self.unknown(
                whole._replace(start=sign.start, end=sign.end), fix=_FIXES.get(kind, "write <, <= or =")
            )
        left, right = (self.transposed(side) if side.sort == ROW else side for side in (left, right))
        sort = right.sort if left.sort in SCALARS else left.sort
        if kind not in ("=", "!=") or sort == BOOL or sort.name == "->":
            fix = "write `<=>` between formulas" if sort == BOOL else "compare their values or their norms"
            fix = r"write \preceq" if sort == MAT else fix
            raise self.error(sign, f"`{kind}` does not apply to {show_sort(sort)}", fix)
        return make(COMPARISONS[kind], self.fitted(before, left, sort), self.fitted(after, right, sort))

    def loewner(self, node: Node, left: Term, right: Term, sign: str) -> Term:
        low, high = (left, right) if sign in ("⪯", "≺") else (right, left)
        ordered = self.symbol("loewner", low, high)
        if sign in ("⪯", "⪰"):
            return ordered
        gap = high if low.op == "symbol" else self.plus(high, self.negated(low))
        return make("and", ordered, make("gt", self.symbol("lambda_min", gap, self.dimension(node)), number(0)))

    def member(self, term: Term, space: Node) -> Term:
        """That a term lies in an interval, a set of numbers, a space of vectors or a set of indices."""
        if found := number_set(space):
            return self.in_numbers(term, space, *found)
        parts, brackets = space.parts, space.value if space.kind == "tuple" else ""
        if space.kind == "meet" and space.value in ("difference", "union", "intersection"):
            first, second = (self.member(term, part) for part in parts)
            second = make("not", second) if space.value == "difference" else second
            return make("or" if space.value == "union" else "and", first, second)
        if term.sort not in SCALARS:
            return self.unknown(space)
        if brackets in ("()", "[]", "(]", "[)") and len(parts) == 2:
            low, high = (self.checked(part, END) for part in parts)
            bounds = [] if low.op == "minus_infinity" else [make("lt" if brackets[0] == "(" else "le", low, term)]
            bounds += [] if high.op == "infinity" else [make("lt" if brackets[1] == ")" else "le", term, high)]
            return joined("and", bounds or [TRUE])
        is_range = brackets == "{}" and len(parts) in (3, 4) and parts[-2].value == r"\dots"
        if is_range or (brackets == "[]" and len(parts) == 1):
            low, high = self.real(parts[0]) if is_range else number(1), self.real(parts[-1])
            if len(parts) == 4 and (low.op != "num" or self.real(parts[1]) is not number(low.data + 1)):
                return self.unknown(space)
            return joined("and", [*_whole(term), make("le", low, term), make("le", term, high)])
        if brackets == "{}" and parts:
            return joined("or", [make("eq", term, self.real(part)) for part in parts])
        if scripted(space) and term.sort == INTEGER:
            return make("apply", self.index_set(space), term)
        return self.unknown(
            space, fix=r"after \in write an interval, \mathbb{R}^d, [n] or the name of a set of indices"
        )

    def index_set(self, node: Node) -> Term:
        """A finite set of positive integers. It needs no declaration."""
        symbol = scripted(node)
        if self.resolved(node) or not symbol or not symbol.name or self.varies(symbol):
            return self.checked(node, INDEX_SET)
        members = self.setting.made.setdefault(("set", symbol.name), variable(symbol.name, INDEX_SET))
        return self.implied(node, ("set", members.name), members.name, INDEX_SET)

    def in_numbers(self, term: Term, space: Node, letter: str, sign: str, shape: Node | None) -> Term:
        if shape is not None:
            sizes = [self.checked(part, INTEGER) for part in (shape.parts if shape.kind == "*" else (shape,))]
            names = {VEC: ["dim"], MAT: ["rows", "columns"]}.get(term.sort, [])
            if letter != "R" or sign or len(names) != len(sizes):
                return self.unknown(space, f"a term of sort {show_sort(term.sort)} cannot lie in `{self.quote(space)}`")
            self.setting.sizes += sizes
            if self.setting.is_claim and len(set(self.setting.sizes)) == 1:
                self.dimension(space)
            bounds = [make("le", self.symbol(name, term), size) for name, size in zip(names, sizes, strict=True)]
            return joined("and", bounds)
        conditions = [] if letter == "R" else _whole(self.fitted(space, term, REAL))
        if sign:
            conditions.append(make(COMPARISONS[sign], term, number(0)))
        return joined("and", conditions or [TRUE])


def _whole(term: Term) -> list[Term]:
    return [] if term.sort == INTEGER else [make("eq", make("floor", term), term)]
