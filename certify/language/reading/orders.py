"""Orders of growth. Each is written out with a constant, or as a limit, so the kernel knows none of them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from ...kernel.errors import Rejected
from ...kernel.terms import (
    BOOL,
    END,
    INTEGER,
    REAL,
    TRUE,
    Claim,
    Sort,
    Term,
    body_at,
    conjuncts,
    make,
    number,
    substitute,
    variable,
)
from ..meanings import arithmetic, binder, joined, surely, under
from ..notation import ORDERS
from ..setting import Order
from ..tokens import Token
from ..tree import Node, scripted
from .binders import Binders
from .chance import listed

ZERO, ONE = number(0), number(1)
FAR = 10**100


class Tendency(NamedTuple):
    var: Term
    op: str
    place: Term


class Remainder(NamedTuple):
    """A term such as O(g), which stands in its formula as the variable `mark` until that is read."""

    mark: Term
    kind: str
    size: Term
    subscript: Node | None


class Orders(Binders):
    tending: Tendency | None = None  # under `as n -> infinity`
    remainders: list[Remainder] | None = None  # in the side of a chain that is being read

    def read(self, node: Node, wanted: Sort | None = None) -> Term:
        """The constant of an order is chosen once for the whole formula, which is right only in some places."""
        term = super().read(node, wanted)
        constants = {order.constant for order in self.setting.orders}
        pending = [term] if constants else []
        while pending:
            part = pending.pop()
            if part.op in ("and", "forall"):
                pending += part.args
            elif part.op == "implies" and part.args[0].free.isdisjoint(constants):
                pending.append(part.args[1])
            elif part.op != "le" and not part.free.isdisjoint(constants):
                raise self.error(node, "an order cannot stand under `not`, `or` or `exists`, nor before `=>`")
        return term

    def order_constant(self, node: Node, subscript: Node | None) -> Term:
        setting, parameters = self.setting, []
        if self.in_event:
            raise self.error(node, "an order cannot stand inside an event", "write its constant out")
        for part in listed(subscript) if subscript else ():
            parameters += [self.term(each) for each in (part.parts if part.kind == "row" else (part,))]
        if any(parameter.op != "var" or "#" in parameter.name for parameter in parameters):
            raise self.error(subscript or node, "the subscript of an order lists the variables that its constant uses")
        constant = self.implied(node, object(), "C", REAL)
        setting.orders.append(Order(constant, tuple(parameters)))
        return constant

    def call(self, node: Node, head: Node, args: Sequence[Node], wanted: Sort | None) -> Term:
        symbol = scripted(head)
        if not args or symbol is None or symbol.family not in ORDERS or self.resolved(head):
            return super().call(node, head, args, wanted)
        if self.remainders is None or len(args) != 1:
            return self.unknown(node, f"`{self.quote(node)}` hides a constant", "put it on the right of = or <=")
        remainders, self.remainders = self.remainders, None
        mark = variable(f"remainder#{len(remainders)}")
        remainders.append(Remainder(mark, ORDERS[symbol.family], self.real(args[0]), symbol.index))
        self.remainders = remainders
        return mark

    def links(self, node: Node) -> list[Term]:
        outer, self.remainders = self.remainders, []
        try:
            return super().links(node)
        finally:
            self.remainders = outer

    def related(self, sign: Token, before: Node, after: Node, left: Term, right: Term) -> Term:
        node = Node("chain", before.start, after.end, (before, after), (sign,))
        remainders = [each for each in self.remainders or () if each.mark in left.free | right.free]
        if remainders:
            if any(each.mark in left.free for each in remainders):
                return self.unknown(node, "an order may stand only on the right side", "state each link by itself")
            return self.with_remainders(node, sign.kind, self.fitted(before, left, REAL), right, remainders)
        if sign.kind in ("≲", "≳", "≍"):
            left, right = self.fitted(before, left, REAL), self.fitted(after, right, REAL)
            pairs = {"≲": [(left, right)], "≳": [(right, left)], "≍": [(left, right), (right, left)]}[sign.kind]
            return joined("and", [self.at_most(node, small, large, sign.node) for small, large in pairs])
        if sign.kind == "~":
            return self.tends(node, arithmetic("div", self.fitted(before, left, REAL), right), ONE)
        if sign.kind == "->" and self.tending:
            return self.tends(node, self.fitted(before, left, REAL), self.fitted(after, right, END))
        return super().related(sign, before, after, left, right)

    def at_most(self, node: Node, small: Term, large: Term, subscript: Node | None) -> Term:
        constant = self.order_constant(node, subscript)
        return make("le", small, constant if large is ONE else make("mul", constant, large))

    def tends(self, node: Node, term: Term, value: Term) -> Term:
        if self.tending is None:
            return self.unknown(node, "this needs a variable that tends somewhere", r"add \text{ as } n \to \infty")
        var, op, place = self.tending
        if value.sort != END:
            return make("eq", binder(op, var, term, place), value)
        level = variable("M#level")
        beyond = make("ge", term, level) if value.op == "infinity" else make("le", term, level)
        return binder("forall", level, self.eventually(self.tending, [], [], beyond))

    def with_remainders(self, node: Node, sign: str, left: Term, right: Term, remainders: list[Remainder]) -> Term:
        """`f = h + k*O(g)` is `|f - h| <= C*|k|*g`; after <= or >= only one side of that is claimed."""
        kinds, subscript = {each.kind for each in remainders}, remainders[0].subscript
        main, factors = _separated(right, [each.mark for each in remainders])
        if factors is None or len(kinds) > 1 or sign not in ("=", "<=", ">=", "<", ">"):
            return self.unknown(node, "cannot read an order here", "put it in a sum on the right of = or <=")
        sizes = [_times(_magnitude(factors[each.mark]), each.size) for each in remainders]
        if self.tending and self.tending.place.sort != END and self.tending.op != "limit_above":
            sizes = [_magnitude(size) for size in sizes]  # O(x^3) may be met where x is negative
        kind, size = kinds.pop(), joined("add", sizes)
        rest = left if main is ZERO else make("sub", left, main)
        if kind == "O" and sign == "=":
            return self.at_most(node, make("abs", rest), size, subscript)
        if kind == "O" and (sign in ("<=", "<") or main is not ZERO):
            return self.at_most(node, rest if sign in ("<=", "<") else make("sub", main, left), size, subscript)
        if kind == "o" and sign == "=":
            if list(factors.values()) == [main] and remainders[0].size is ONE and main is not ONE:
                return self.tends(node, make("div", left, main), ONE)
            return self.tends(node, rest if size is ONE else make("div", rest, size), ZERO)
        if list(factors.values()) == [ONE] and (kind, sign) in (("Omega", "="), ("Omega", ">="), ("Theta", "=")):
            above = [self.at_most(node, make("abs", rest), size, subscript)] if kind == "Theta" else []
            return joined("and", [*above, self.at_most(node, size, rest, subscript)])
        return self.unknown(node, "cannot read an order here", r"write f = O(g), f = o(g) or f = \Omega(g)")

    def read_as(self, node: Node, wanted: Sort | None) -> Term:
        """The other variables are fixed first, so the constants and the threshold may depend on them."""
        body, found = node.parts[0], self.tendency(node.parts[1])
        if found is None or self.tending:
            return self.unknown(node.parts[1], fix=r"write \text{ as } n \to \infty")
        name, op, place = found
        outer, orders = self.declared(name), self.setting.orders
        sort = INTEGER if place.op == "infinity" and self.bound_sort(name, [body]) == INTEGER else REAL
        parts = []
        with self.scope() as guards:
            self.tending = tending = Tendency(self.introduce(name, sort), op, place)
            try:
                known, formula = len(orders), self.checked(body, BOOL)
            finally:
                self.tending = None
            values = self.moving(node, outer, tending, guards) if isinstance(outer, Term) else {}
            for part in conjuncts(formula):
                part = _with_values(part, tending.var, values)
                constants = [order.constant for order in orders[known:] if order.constant in part.free]
                is_settled = tending.var not in part.free and not constants
                parts.append(part if is_settled else self.eventually(tending, constants, guards, surely(part)))
            bound = {order.constant for order in orders[known:]}
            self.setting.made = {key: var for key, var in self.setting.made.items() if var not in bound}
            del orders[known:]
        return joined("and", parts)

    def moving(self, node: Node, outer: Term, tending: Tendency, guards: list[Term]) -> dict[Term, Term]:
        """Take over the assumptions on the variable that tends. Gives the variables that they define from it."""
        hypotheses = self.setting.hypotheses
        own = [part for formula in hypotheses if outer in formula.free for part in conjuncts(formula)]
        hypotheses[:] = [formula for formula in hypotheses if outer not in formula.free]
        values: dict[Term, Term] = {}
        for formula in own:
            if outer not in formula.free:
                hypotheses.append(formula)
                continue
            formula = substitute(formula, {outer: tending.var} | values)
            left, right = formula.args if formula.op == "eq" else (TRUE, TRUE)
            if left.op == "var" and left is not tending.var and left not in right.free and left.sort == REAL:
                values[left] = right
            elif _fails_far_along(formula, tending):
                message = f"an assumption on `{outer.name}` fails where `{outer.name}` tends, so the claim is empty"
                raise self.error(node.parts[1], message, "drop the assumption, or correct it")
            elif _holds_eventually(formula, tending):
                guards.append(formula)
            else:
                name = outer.name
                message = f"an assumption may fail as `{name}` moves, since the other variables are fixed first"
                raise self.error(node.parts[1], message, f"drop it, or write its variables as terms in {name}")
        return values

    def eventually(self, tending: Tendency, constants: Sequence[Term], guards: Sequence[Term], formula: Term) -> Term:
        var, op, place = tending
        if place.sort == END:
            threshold = variable("N#threshold", var.sort)
            near, positive = make("ge" if op == "limit_below" else "le", var, threshold), list(constants)
        else:
            threshold = variable("r#threshold")
            distance = var if place is ZERO else make("sub", var, place)
            distance = {"limit": make("abs", distance), "limit_below": make("sub", place, var)}.get(op, distance)
            near, positive = make("and", make("lt", ZERO, distance), make("lt", distance, threshold)), [*constants]
            positive.append(threshold)
        formula = formula if guards else joined("and", with_domains([formula]))
        formula = binder("forall", var, make("implies", near, under(with_domains(guards), formula)))
        formula = joined("and", [*(make("gt", each, ZERO) for each in positive), formula])
        for each in reversed([*constants, threshold]):
            formula = binder("exists", each, formula)
        return formula


def with_domains(hypotheses: Sequence[Term]) -> list[Term]:
    """A claim's assumptions are granted to be defined. Before `=>` in a goal, that has to be said."""
    from ...kernel.scalar import defined

    parts = [part for formula in hypotheses for part in (*conjuncts(defined(formula)), formula)]
    return [part for part in dict.fromkeys(parts) if part is not TRUE]


def _with_values(formula: Term, var: Term, values: dict[Term, Term]) -> Term:
    """Put in the values, which depend on `var`, also where a limit has bound it already."""
    if not values or formula.op != "eq" or not formula.args[0].op.startswith("limit"):
        return substitute(formula, values)
    limit, value = formula.args
    return make("eq", binder(limit.op, var, substitute(body_at(limit, var), values), limit.args[1]), value)


def _times(factor: Term, term: Term) -> Term:
    return term if factor is ONE else factor if term is ONE else make("mul", factor, term)


def _magnitude(term: Term) -> Term:
    return number(abs(term.data)) if term.op == "num" else make("abs", term)


def _separated(term: Term, marks: Sequence[Term]) -> tuple[Term, dict[Term, Term] | None]:
    """The term as a main part and a multiple of each mark, if it is of that form."""
    if term.free.isdisjoint(marks):
        return term, {}
    if term in marks:
        return ZERO, {term: ONE}
    if term.op not in ("add", "sub", "mul", "div", "neg"):
        return term, None
    first, factors = _separated(term.args[0], marks) if term.op != "neg" else (ZERO, {})
    second, others = _separated(term.args[-1], marks)
    if factors is None or others is None or (others and (term.op == "div" or (factors and term.op == "mul"))):
        return term, None
    if term.op == "mul":
        scale, main = (second, first) if factors else (first, second)
        main = ZERO if main is ZERO else _times(first, second)
        return main, {mark: _times(scale, factor) for mark, factor in (factors | others).items()}
    if term.op == "div":
        main = ZERO if first is ZERO else make("div", first, second)
        return main, {mark: arithmetic("div", factor, second) for mark, factor in factors.items()}
    if term.op != "add":
        others = {mark: _times(number(-1), factor) for mark, factor in others.items()}
    if second is ZERO or (first is ZERO and term.op == "add"):
        return (first if second is ZERO else second), factors | others
    return make("add" if term.op == "add" else "sub", first, second), factors | others


def _fails_far_along(formula: Term, tending: Tendency) -> bool:
    """Whether a condition on the variable alone, such as n = 5, fails at several points that are very far along."""
    from ...kernel.scalar import check_witness

    var, op, place = tending
    if formula.free != {var} or place.free:
        return False
    sides = {"limit_below": (-1,), "limit_above": (1,)}.get(op, (-1, 1))
    for side, far in product(sides, range(FAR, FAR + 12)):
        value = number(-side * far) if place.sort == END else make("add", place, make("div", number(side), number(far)))
        try:
            check_witness(Claim((), formula), {var: value})
        except Rejected:
            return False
    return True


def _holds_eventually(formula: Term, tending: Tendency) -> bool:
    """Whether a comparison with fixed variables looks as if it only asks for the variable to be far enough along."""
    if formula.op not in ("le", "lt", "ge", "gt"):
        return formula.op == "ne" or len(formula.free) == 1
    small, large = formula.args if formula.op in ("le", "lt") else formula.args[::-1]
    if tending.place.op == "infinity":
        return _grows(large, tending.var) or _shrinks(small, tending.var)
    is_beside_place = large is tending.var and small is tending.place
    return len(formula.free) == 1 or _grows(small, tending.var) or is_beside_place


def _grows(term: Term, var: Term) -> bool:
    """Whether the variable occurs, and only where the term would rise with it if all were positive."""
    if var not in term.free or term is var:
        return term is var
    if term.op in ("div", "sub", "pow"):
        is_rising = term.op != "pow" or term.args[1].op != "num" or term.args[1].data > 0
        return is_rising and var not in term.args[1].free and _grows(term.args[0], var)
    rising = term.op in ("add", "mul", "sqrt", "log", "exp", "abs", "max")
    return rising and all(_grows(arg, var) for arg in term.args if var in arg.free)


def _shrinks(term: Term, var: Term) -> bool:
    return term.op == "div" and var not in term.args[0].free and _grows(term.args[1], var)
