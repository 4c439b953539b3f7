"""Comparisons, sets, and the ranges of sums, suprema and integrals."""

from __future__ import annotations

import re
from abc import ABC
from itertools import pairwise

from certify.language.tree import Node, walk

from .expressions import TRUE, Expr, all_of, free_letters, is_letter, numeral, relation
from .sorts import factors
from .symbols import Symbols
from .usage import INDEX_LETTERS, peeled, stem, undoubted

_SIGNS = {"<", "<=", ">", ">=", "=", "!="}
_QUANTIFIERS = {"union": "some", "exists": "some", "intersection": "all", "forall": "all"}
_NUMBER_SETS = {"R": "real", "N": "natural", "Z": "integer", "Q": "real"}
_SET_NAME = re.compile(r"([RNZQ])_(bb|bf)|\\([RNZ]){1,2}")


def has_relation(node: Node) -> bool:
    return any(part.kind == "chain" for part in walk(node))


class Ranges(Symbols, ABC):
    def chain(self, node: Node) -> Expr:
        links = []
        for sign, (left, right) in zip(node.value, pairwise(node.parts), strict=True):
            if sign.kind in ("in", "∉"):
                member = self.member(self.term(left), right)
                links.append(member if sign.kind == "in" else Expr("not", None, (member,)))
            elif sign.kind in _SIGNS:
                links.append(relation(sign.kind, self.term(left), self.term(right)))
            else:
                links.append(Expr("unknown", sign.kind, (self.term(left), self.term(right))))
        return all_of(links)

    def member(self, element: Expr, node: Node) -> Expr:
        """That something lies in a set, as comparisons if the set is an interval or a list."""
        node = undoubted(node)
        base, scripts = peeled(node)
        if found := _SET_NAME.fullmatch(str(base.value)):
            return self.number_set(element, _NUMBER_SETS[found[1] or found[3]], scripts)
        integer = Expr("space", "integer", (element,))
        parts = list(node.parts)
        if node.kind == "opaque" and node.value == "bar" and parts[0].kind == "list":
            return self.between(element, parts[0].parts[0], parts[0].parts[-1], integer)
        if node.kind == "tuple" and len(parts) == 1 and node.value == "[]":
            if parts[0].kind == "given":
                return self.between(element, parts[0].parts[0], parts[0].parts[1], integer)
            return all_of([integer, relation("<=", numeral(1), element), relation("<=", element, self.term(parts[0]))])
        if node.kind == "tuple" and any(r"dots" in self.quote(part) or "..." in self.quote(part) for part in parts):
            is_open = "dots" in self.quote(parts[-1]) or "..." in self.quote(parts[-1])
            start = relation("<=", self.term(parts[0]), element)
            return all_of([integer, start]) if is_open else self.between(element, parts[0], parts[-1], integer)
        if (
            node.kind == "tuple"
            and node.value == "{}"
            and parts
            and not any(p.kind in ("given", "opaque") for p in parts)
        ):
            return Expr("or", None, tuple(relation("=", element, self.term(part)) for part in parts))
        if node.kind == "tuple" and len(parts) == 2 and node.value in ("()", "[]", "(]", "[)"):
            low, high = map(self.term, parts)
            above = relation("<" if node.value[0] == "(" else "<=", low, element)
            below = relation("<" if node.value[1] == ")" else "<=", element, high)
            return all_of(
                [bound for bound, end in zip((above, below), parts, strict=True) if "infty" not in self.quote(end)]
            )
        if node.kind == "meet" and node.value == "difference":
            return all_of([self.member(element, parts[0]), Expr("not", None, (self.member(element, parts[1]),))])
        return Expr("member", None, (element, self.term(node) if stem(node) else self.opaque(node)))

    def between(self, element: Expr, low: Node, high: Node, integer: Expr) -> Expr:
        return all_of([integer, relation("<=", self.term(low), element), relation("<=", element, self.term(high))])

    def number_set(self, element: Expr, sort: str, scripts: list[Node]) -> Expr:
        found = [Expr("space", "integer" if sort == "natural" else sort, (element,))]
        found += [relation(">=", element, numeral(0))] if sort == "natural" else []
        for script in scripts:
            spelled = script.value if script.kind == "mark" else self.quote(script.parts[1])
            if script.kind == "^":
                size = undoubted(script.parts[1])
                return Expr("space", "matrix" if size.kind == "*" else "vector", (element, self.term(size)))
            if spelled in ("+", "plus", "++", ">0"):
                is_strict = sort == "natural" or spelled in ("++", ">0")
                found.append(relation(">" if is_strict else ">=", element, numeral(0)))
        return all_of(found)

    def over(self, node: Node) -> Expr:
        body_node, lower, upper = node.parts
        name, lower = node.value, undoubted(lower)
        if name == "lim" and lower.kind == "chain" and lower.value[0].kind == "->":
            variable, place = map(self.term, lower.parts[:2])
            if is_letter(variable) and place == Expr("constant", "infinity"):
                return Expr("limit", None, (self.term(body_node), variable))
        if name == "sum" and lower.kind == "nothing" and len(indices := _subscripts(body_node)) == 1:
            lower = indices[0]
        is_counted = lower.kind == "chain" and (
            upper.kind != "nothing" or re.search(r"\[|\\le|dots", self.quote(lower))
        )
        if (
            name in _QUANTIFIERS
            and (is_counted or (name == "forall" and _is_index(lower)))
            and (has_relation(body_node) or stem(body_node))
        ):
            name = _QUANTIFIERS[name]
        elif name not in ("sum", "product", "sup", "inf", "max", "min") or lower.kind == "nothing":
            return self.opaque(node)
        body = self.term(body_node)
        variables, conditions = self.ranges(lower, upper, body)
        if not variables:
            return self.opaque(node)
        for variable in variables:
            body, *conditions = (_at_letter(part, variable) for part in (body, *conditions))
        after: list[Expr] = []
        if name == "product" and body.kind in ("row", "dot") and free_letters(body.parts[-1]).isdisjoint(variables):
            self.doubts.append("it is not clear where a product ends")
            parts = factors(body)
            count = max(
                (at + 1 for at, part in enumerate(parts) if not free_letters(part).isdisjoint(variables)), default=1
            )
            body, after = Expr("row", None, tuple(parts[:count])), parts[count:]
        for variable in reversed(variables):
            own = [condition for condition in conditions if variable in free_letters(condition)]
            conditions = [condition for condition in conditions if condition not in own]
            body = Expr("over", name, (body, variable, *own, *(conditions if variable == variables[0] else ())))
        return Expr("row", None, (body, *after)) if after else body

    def ranges(self, lower: Node, upper: Node, body: Expr) -> tuple[list[Expr], list[Expr]]:
        """The variables of a sum or a supremum, outermost first, and the conditions on them."""
        variables: list[Expr] = []
        conditions: list[Expr] = []
        waiting: list[Expr] = []  # as x in `x, y \in S`
        for item in _listed(lower):
            if item.kind != "chain":
                waiting.append(self.term(item))
                continue
            first, sign = self.term(item.parts[0]), item.value[0].kind
            if sign == "=" and upper.kind != "nothing" and len(item.parts) == 2:
                for variable in [*waiting, first]:
                    conditions += [relation("<=", self.term(item.parts[1]), variable)]
                    conditions += [relation("<=", variable, self.term(upper))]
            else:
                conditions.append(self.chain(item))
                conditions += [self.member(variable, item.parts[1]) for variable in waiting if sign == "in"]
            middle = [self.term(side) for side in item.parts[1:-1]] or [first]
            if not variables and not waiting and not is_letter(middle[0]):
                middle = sorted(free_letters(middle[0]) & free_letters(body), key=repr)[:1]
            is_new = sign in ("in", "=") or not (variables or waiting)
            variables += [*waiting, *(term for term in middle if is_new and is_letter(term))]
            waiting = []
        variables = list(dict.fromkeys(variables + waiting))
        if upper.kind != "nothing" and variables and not any(self.term(upper) in c.parts for c in conditions):
            conditions.append(relation("<=", variables[-1], self.term(upper)))
        flat = [part for c in conditions for part in (c.parts if c.kind == "and" else [c]) if part != TRUE]
        is_pair = any(part.kind == "unknown" and part.value == "~" for part in flat)  # both sides of `D ~ D'` may vary
        return (variables if all(map(is_letter, variables)) and not is_pair else []), flat

    def integral(self, node: Node) -> Expr:
        body_node, variable_node, lower, upper = node.parts
        if variable_node.kind == "nothing" and any(part.kind == "integral" for part in walk(body_node)):
            return self.opaque(node)
        body = self.term(body_node)
        ends = [self.term(end) for end in (lower, upper) if end.kind != "nothing"]
        if variable_node.kind == "nothing":
            return Expr("mean", None, (body, Expr("measure", "integral", tuple(ends))))
        variable = self.term(variable_node)
        if not is_letter(variable):
            return self.opaque(node)
        body = _at_letter(body, variable)
        if variable not in free_letters(body) and free_letters(body):  # as in `\int_\Omega u \, dx`
            return Expr("mean", None, (body, Expr("measure", "integral", (variable, *ends))))
        return Expr("integral", "line" if len(ends) == 2 else "set", (body, variable, *ends))


def _at_letter(expr: Expr, variable: Expr) -> Expr:
    """Where f is bound, `f(z)`, `f_i` and `f_1` are values that depend on f."""
    if variable.value.name in INDEX_LETTERS - {"h", "ell"}:  # `t_0` and `i_k` are not parts of an index
        return expr
    expr = expr.with_parts(tuple(_at_letter(part, variable) for part in expr.parts))
    if expr.kind == "member" and expr.parts[1] == variable:
        return Expr("unknown", "member", expr.parts)
    if is_letter(expr) and re.fullmatch(rf"{re.escape(variable.value.name)}_\d+", expr.value.name):
        return Expr("entry", "entry", (variable, numeral(int(expr.value.name.rpartition("_")[2]))))
    if expr.kind not in ("symbol", "gradient") or not expr.parts or expr.value.name != variable.value.name:
        return expr
    is_entry = expr.kind == "symbol" and expr.value.lower == len(expr.parts) == 1
    if is_entry:
        return Expr("entry", "entry", (variable, *expr.parts))
    return Expr("unknown", "gradient" if expr.kind == "gradient" else "value", (variable, *expr.parts))


def _subscripts(node: Node) -> list[Node]:
    """The letters i and j in the subscripts of a term, each once."""
    inside = (part for script in walk(node) if script.kind == "sub" for part in walk(script.parts[1]))
    return list({part.value: part for part in inside if part.kind == "name" and part.value in ("i", "j")}.values())


def _is_index(header: Node) -> bool:
    subjects = [item.parts[0] if item.kind == "chain" else item for item in _listed(header)]
    return all(subject.kind == "name" and subject.value in INDEX_LETTERS for subject in subjects)


def _listed(node: Node) -> list[Node]:
    node = undoubted(node)
    return [item for part in node.parts for item in _listed(part)] if node.kind in ("list", "given", "and") else [node]
