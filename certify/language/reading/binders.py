"""Quantifiers, sums, products, integrals, extrema, limits and derivatives."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations

from ...kernel.logic.functions import reduced
from ...kernel.operators import BINDERS, TWINS
from ...kernel.sorts import MAT, VEC
from ...kernel.terms import (
    BOOL,
    END,
    INTEGER,
    REAL,
    SCALARS,
    TRUE,
    Sort,
    Term,
    conjuncts,
    make,
    number,
    substitute,
    subterms,
    variable,
)
from ..meanings import OUTCOME_POINT, binder, joined, settled, under
from ..tree import Node, index_names, number_set, scripted
from .ranges import Ranges, Run
from .relations import INDEX_SET

_EXTREMA = {"sup": "sup", "inf": "inf", "max": "greatest", "min": "least"}
_CYCLES = ("abcde", "xyzw", "uvw", "pqr")


class Binders(Ranges):
    def read_binding(self, node: Node, wanted: Sort | None) -> Term:
        """A plain `forall`, `exists` or `fun`."""
        body, layers = node.parts[0], list[tuple[Term, list[Term]]]()
        with self.scope() as in_force:
            for group in node.value:
                limits = self.limits(group)
                if node.kind == "fun" and (limits or group.bound):
                    raise self.error(node, "a function's variable has a sort but no range", "write `fun i : integer:`")
                for name in group.names:
                    expected = None
                    if node.kind == "fun" and wanted is not None and wanted.name == "->":
                        expected, wanted = wanted.args
                    if expected is not None and not settled(expected):
                        expected = None
                    var = self.introduce(name.text, group.sort or expected or self.inferred(name.text, node.parts))
                    other = layers[-1][0] if group.distinct and name is group.names[1] else None
                    guards = self.guards(group, var, limits, other)
                    layers.append((var, guards if node.kind == "fun" else [*self.in_space(node, var), *guards]))
                    in_force += layers[-1][1]
            term = self.term(body, wanted) if node.kind == "fun" else self.checked(body, BOOL)
            if self.in_event and node.kind != "fun":
                return self.counted(node, node.kind, [var for var, _ in layers], in_force, term)
        for var, guards in reversed(layers):
            for guard in reversed(guards):
                term = make("implies" if node.kind == "forall" else "and", guard, term)
            term = binder(node.kind, var, term)
        return reduced(term) if node.kind == "fun" else term

    def in_space(self, node: Node, var: Term) -> list[Term]:
        """In a claim or in LaTeX, the vectors and matrices that a variable runs over have the one dimension."""
        is_paper_notation = self.setting.is_claim or (node.kind == "over" and not self.setting.closed)
        if not is_paper_notation or var.sort not in (VEC, MAT):
            return []
        sizes = ("dim",) if var.sort == VEC else ("rows", "columns")
        return [make("le", self.symbol(size, var), self.dimension(node)) for size in sizes]

    def read_binder(self, node: Node, wanted: Sort | None) -> Term:
        """The plain spelling, such as `sum(term, i, low, high)`."""
        op, args, row = node.value, node.parts, BINDERS[node.value]
        if len(args) != 2 + len(row.others) or args[1].kind not in ("name", "typed"):
            if op == "sum":
                raise self.error(node, "a sum needs a term, an index and two limits", "write sum(term, i, low, high)")
            rest = {"range": "range", "between": "low, high", "from_to": "low, high", "onward": "low"}
            fix = f"write {op}(term, x, {rest.get(row.region, 'place')})"
            raise self.error(node, f"`{op}` needs a term, a variable and what that runs over", fix)
        name, sort = args[1].value, INTEGER if row.variable == (INTEGER,) else REAL
        if args[1].kind == "typed":
            name, sort = args[1].parts[0].value, args[1].value
        others = [] if row.region == "range" else list(map(self.checked, args[2:], row.others))
        with self.scope() as guards:
            var = self.introduce(name, sort)
            if row.region == "range":
                guards += [*self.in_space(node, var), self.checked(args[2], BOOL)]
                others = [joined("and", guards)]
            elif row.region in ("from_to", "onward"):
                guards += _within(Run(var, others[0], others[1] if others[1:] else None))
            body = self.term(args[0])
        return self.bound_over(op, var, body, *others)

    def bound_over(self, op: str, var: Term, body: Term, *others: Term) -> Term:
        """The binder. If it runs over an unknown function, it is assumed to exist, as in a paper."""
        if op in TWINS and any(_is_unknown_in(var, part) for part in subterms(body)):
            self.supply(binder(TWINS[op], var, body, *others))
        return binder(op, var, body, *others)

    def read_doubt(self, node: Node, wanted: Sort | None) -> Term:
        """A body that runs past a plus sign has no second reading, if its index means nothing outside it."""
        usual = node.parts[0]
        if usual.kind == "over" and usual.parts[0].kind in ("+", "-") and self.free is None:
            names = index_names(usual.parts[1])
            if names and not any(self.declared(name) for name in names[:1]):
                return self.term(usual, wanted)
        return super().read_doubt(node, wanted)

    def read_over(self, node: Node, wanted: Sort | None) -> Term:
        body, lower, upper = node.parts
        if node.value == "lim":
            return self.limit(node)
        if node.value in ("sum", "product") and (order := _cyclic(lower)):
            return self.symmetrised(node, order)
        conditions = self.conditions(lower)
        names = self.bound_names(conditions, body)
        if not names or node.value not in ("sum", "product", "forall", "exists", "union", "intersection", *_EXTREMA):
            return self.unknown(node, fix=r"give it a variable and a range, as in \sum_{i=1}^{n} or \sup_{x > 0}")
        is_discrete = node.value in ("sum", "product", "union", "intersection") or upper.kind != "nothing"
        is_discrete = is_discrete or (self.in_event and node.value in ("forall", "exists"))
        sorts = [
            INTEGER if is_discrete or self.counts(name, conditions) else self.bound_sort(name, [lower, body])
            for name in names
        ]
        with self.scope() as guards:
            variables = list(map(self.introduce, names, sorts))
            formulas = self.range_of(conditions, upper)
            if node.value in ("sum", "product"):
                return self.accumulated(node, variables, formulas, guards)
            if node.value in ("union", "intersection") or (self.in_event and node.value in ("forall", "exists")):
                guards += formulas
                word = "forall" if node.value in ("forall", "intersection") else "exists"
                return self.counted(node, word, variables, formulas, self.checked(body, BOOL))
            spaces = [guard for var in variables for guard in self.in_space(node, var)]
            guards += dict.fromkeys([*spaces, *formulas])
            if node.value in _EXTREMA:
                return self.extremum(node, variables, guards)
            formula = self.checked(body, BOOL)
            formula = under(guards, formula) if node.value == "forall" else joined("and", [*guards, formula])
        for var in reversed(variables):
            formula = binder(node.value, var, formula)
        return formula

    def accumulated(self, node: Node, indices: Sequence[Term], formulas: Sequence[Term], guards: list[Term]) -> Term:
        """A sum or a product. A condition that is no limit becomes an indicator."""
        runs, rest = self.runs(node, indices, formulas, endless=True)
        guards += [*(guard for run in runs for guard in _within(run)), *rest]
        term, op = self.term(node.parts[0]), node.value
        is_concrete = not any(_is_unknown_in(index, part) for index in indices for part in subterms(term))
        if self.setting.is_claim and not formulas and not self.setting.last_indices and is_concrete:
            raise self.error(node, "nothing shows what this index runs over", "give its limits")
        is_finite = all(run.high for run in runs)
        if term.sort not in (*SCALARS, VEC, MAT) or (term.sort not in SCALARS and not (op == "sum" and is_finite)):
            return self.unknown(node)
        if any(run.low.op == "minus_infinity" for run in runs):
            return self.unknown(node, fix="split it into two series that each have a first term")
        if rest and not _is_total(term):  # the term need not be defined where the condition fails
            (index, low, high), (omitted, *others) = runs.pop(), rest
            if others or omitted.op != "ne" or index not in omitted.args or high is None:
                return self.unknown(node, "this term may be undefined where the condition fails", "use limits")
            gap = omitted.args[1] if omitted.args[0] is index else omitted.args[0]
            before = binder(op, index, term, low, make("min", high, make("sub", gap, number(1))))
            after = binder(op, index, term, make("max", low, make("add", gap, number(1))), high)
            term = self.plus(before, after) if op == "sum" else self.times(before, after)
        elif rest:
            holds = self.symbol("indicator", joined("and", rest))
            term = self.times(holds, term)
            if op == "product":
                term = make("add", term, make("sub", number(1), holds))
        for index, low, high in reversed(runs):
            if high is None:
                term = self.bound_over("series" if op == "sum" else "infinite_product", index, term, low)
            else:
                term = binder(op, index, term, low, high)
        return term

    def counted(self, node: Node, word: str, indices: Sequence[Term], formulas: Sequence[Term], body: Term) -> Term:
        """A quantifier inside an event counts indices, because no term may hold a quantifier."""
        if any(index.sort != INTEGER for index in indices):
            return self.unknown(node, "a quantifier in an event must run over finitely many indices", "use 1..n")
        runs, rest = self.runs(node, indices, [part for f in formulas for part in conjuncts(f)], endless=True)
        if word == "forall":  # count the exceptions
            body = body.args[0] if body.op == "not" else make("not", body)
        count = self.symbol("indicator", joined("and", [*rest, body]))
        for index, low, high in reversed(runs):
            if high is None:
                return self.unknown(node, "a quantifier in an event must run over finitely many indices", "use 1..n")
            count = binder("sum", index, count, low, high)
        return make("ge", count, number(1)) if word == "exists" else make("le", count, number(0))

    def extremum(self, node: Node, variables: Sequence[Term], guards: list[Term]) -> Term:
        indices = [var for var in variables if var.sort == INTEGER]
        if indices == variables and node.value in ("max", "min"):
            runs, rest = self.runs(node, indices, guards, endless=True)
            guards[:] = [*(guard for run in runs for guard in _within(run)), *rest]
        term, remaining = self.real(node.parts[0]), list(guards)
        if len(variables) > 1 and any(len(guard.free.intersection(variables)) > 1 for guard in guards):
            return self.unknown(node, fix="nest one extremum in another")
        for var in reversed(variables):
            own = [guard for guard in remaining if var in guard.free or var is variables[0]]
            remaining = [guard for guard in remaining if guard not in own]
            term = self.bound_over(_EXTREMA[node.value], var, term, joined("and", own or [TRUE]))
        return term

    def symmetrised(self, node: Node, order: str) -> Term:
        """A cyclic or a symmetric sum, over the letters a, b, c or x, y, z and those that follow them."""
        term = self.real(node.parts[0])
        used = {var.name for var in term.free}
        cycles = [cycle for cycle in _CYCLES if not used.isdisjoint(cycle)]
        if len(cycles) != 1:
            return self.unknown(node, fix="use the letters a, b, c or x, y, z")
        letters = list(cycles[0][:3])
        for letter in cycles[0][3:]:
            if not self.is_known(letter) or letter == "e":
                break
            letters.append(letter)
        variables = [self.real(Node("name", node.start, node.end, (), letter)) for letter in letters]
        rotations = [variables[turn:] + variables[:turn] for turn in range(len(variables))]
        orders = rotations if order == "cyc" else list(map(list, permutations(variables)))
        terms = [substitute(term, dict(zip(variables, each, strict=True))) for each in orders]
        return joined("add" if node.value == "sum" else "mul", terms)

    def tendency(self, node: Node) -> tuple[str, str, Term] | None:
        """The variable, the kind of limit and the place, in `n -> infinity` or `x -> 0^+`."""
        if node.kind != "chain" or len(node.parts) != 2 or node.value[0].kind not in ("->", "↓", "↑"):
            return None
        symbol, place = scripted(node.parts[0]), node.parts[1]
        op = {"->": "limit", "↓": "limit_above", "↑": "limit_below"}[node.value[0].kind]
        if place.kind in ("mark", "sub") and place.value in ("plus", "minus"):
            op, place = "limit_above" if place.value == "plus" else "limit_below", place.parts[0]
        end = self.checked(place, END)
        op = {"infinity": "limit_below", "minus_infinity": "limit_above"}.get(end.op, op)
        return (symbol.name, op, end) if symbol and symbol.name else None

    def limit(self, node: Node) -> Term:
        body, lower, _ = node.parts
        found = (lower.value, "limit_below", make("infinity")) if lower.value in ("n", "k") else self.tendency(lower)
        if found is None:
            return self.unknown(node, fix=r"write \lim_{n \to \infty} or \lim_{x \to 0^+}")
        name, op, place = found
        with self.scope():
            is_integer = place.op == "infinity" and self.bound_sort(name, [body]) == INTEGER
            var = self.introduce(name, INTEGER if is_integer else REAL)
            term = self.term(body)
        return self.bound_over(op, var, term, place) if term.sort in SCALARS else self.unknown(node)

    def read_integral(self, node: Node, wanted: Sort | None) -> Term:
        body, differential, lower, upper = node.parts
        symbol = scripted(differential)
        if upper.kind == "nothing" and lower.kind == "tuple" and len(lower.parts) == 2:
            return self.unknown(node, fix=r"write the limits as in \int_a^b")
        if upper.kind == "nothing" and number_set(lower) in (("R", "", None), ("R", ">=", None)):
            upper = Node("term", node.start, node.end, (), make("infinity"))
            lower = upper._replace(value=make("minus_infinity") if lower.kind == "name" else number(0))
        if not symbol or not symbol.name or "nothing" in (lower.kind, upper.kind):
            return self.unknown(node, "an integral needs two limits and a differential", r"write \int_a^b f(x)\,dx")
        ends = self.checked(lower, END), self.checked(upper, END)
        with self.scope():
            var = self.introduce(symbol.name, REAL)
            term = self.real(body)
        return self.bound_over("integral", var, term, *ends)

    def read_derivative(self, node: Node, wanted: Sort | None) -> Term:
        body, symbol = node.parts[0], scripted(node.parts[1])
        if node.value and self.is_function_of_reals(body):  # df/dx
            body = Node("call", body.start, body.end, (body, node.parts[1]))
            for _ in range(int(node.value[-1])):
                body = node._replace(parts=(body, node.parts[1]), value=None)
            return self.term(body)
        if node.value or not symbol or not symbol.name:
            return self.unknown(node, "this may be a derivative", r"for a quotient write d \cdot x")
        place = self.term(node.parts[1])
        if place.sort != REAL:
            return self.unknown(node, "only a real variable has a derivative")
        with self.scope():
            var = self.introduce(symbol.name, REAL)
            term = self.real(body)
        return self.bound_over("derivative", var, term, place)

    def magnitude(self, node: Node, term: Term) -> Term:
        if term.sort != INDEX_SET:
            return super().magnitude(node, term)
        i, last = variable("i#member", INTEGER), self.end_of_sets(node, term)
        return binder("sum", i, self.symbol("indicator", make("apply", term, i)), number(1), last)


def _within(run: Run) -> list[Term]:
    above = [make("le", run.low, run.var)]
    return above if run.high is None else [*above, make("le", run.var, run.high)]


def _cyclic(lower: Node) -> str:
    letters = lower.parts if lower.kind == "row" else (lower,)
    word = "".join(letter.value for letter in letters if letter.kind == "name")
    return {"cyc": "cyc", "cyclic": "cyc", "cycl": "cyc", "sym": "sym", "symmetric": "sym"}.get(word, "")


def _is_unknown_in(var: Term, part: Term) -> bool:
    """Whether a term applies something unknown to the variable."""
    if part.op != "apply" or var not in part.free:
        return False
    others = part.free - {var, OUTCOME_POINT}
    return any(other.sort.name == "->" or (var.sort == INTEGER and other.sort == VEC) for other in others)


def _is_total(term: Term) -> bool:
    from ...kernel.scalar import defined

    return defined(term) is TRUE
