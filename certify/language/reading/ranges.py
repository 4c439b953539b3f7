"""The variables that a binder introduces, their sorts, and the ranges that they run over."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ...kernel.sorts import VEC
from ...kernel.terms import BOOL, INTEGER, REAL, TRUE, Sort, Term, conjuncts, make, number, variable
from ..inference import sort_of_bound
from ..meanings import binder, explicit_sorts, parameter_sorts, unknowns_in
from ..notation import COMPARISONS
from ..syntax import Group
from ..tree import Node, mentions, scripted, shape, walk
from .chance import listed
from .relations import INDEX_SET, Relations

INDEX_LETTERS = ("i", "j", "k", "l", "m", "n")


class Run(NamedTuple):
    """The integers from `low` to `high`, or without end, that an index runs over."""

    var: Term
    low: Term
    high: Term | None


class Ranges(Relations):
    def limits(self, group: Group) -> list[Term]:
        if group.bound and group.bound[0].kind == "in":
            return []
        return [self.read(limit, REAL) for limit in ((group.bound[1],) if group.bound else group.limits)]

    def guards(self, group: Group, var: Term, limits: Sequence[Term], other: Term | None) -> list[Term]:
        """What a plain group's range says about one of its variables."""
        if group.bound:
            sign, bound = group.bound
            return [self.member(var, bound) if sign.kind == "in" else make(COMPARISONS[sign.kind], var, limits[0])]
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
            if node.kind == "sub" and mentions(node.parts[1], name):
                return INTEGER
            binds = node.kind in ("forall", "exists", "fun")
            if not (binds and any(token.text == name for group in node.value for token in group.names)):
                pending.extend(reversed(node.parts))
        return REAL

    def bound_sort(self, name: str, nodes: Sequence[Node]) -> Sort:
        """The sort of a variable that LaTeX binds, from its range and its uses."""
        meanings = {**self.names, **dict(self.bound)}
        return sort_of_bound(name, nodes, {other: explicit_sorts(meaning) for other, meaning in meanings.items()})

    def counts(self, name: str, conditions: Sequence[Node]) -> bool:
        """Whether a letter such as k runs over integers: up to an integer variable, or from 1 on, as in `n >= 1`."""
        for chain in (node for node in conditions if node.kind == "chain" and mentions(node, name)):
            ends = [side for side in chain.parts if side.value != name]
            if len(ends) == len(chain.parts):
                continue
            parts = [part for end in ends for part in walk(end)]
            meanings = [self.declared(part.value) for part in parts if part.kind == "name"]
            is_whole = all(part.kind in ("name", "number", "+", "-") for part in parts)
            is_whole &= all(isinstance(meaning, Term) and meaning.sort == INTEGER for meaning in meanings)
            is_whole &= all(number(part.value).sort == INTEGER for part in parts if part.kind == "number")
            is_onward = [sign.kind for sign in chain.value] == [">="] and chain.parts[1].kind == "number"
            if is_whole and (name in INDEX_LETTERS if meanings else name in ("k", "n") and is_onward):
                return bool(meanings) or chain.parts[1].value >= 1
        return False

    def conditions(self, lower: Node) -> list[Node]:
        """The parts of a binder's subscript, in which `i, j = 1` speaks of both names."""
        if lower.kind == "nothing":
            return []
        if lower.kind in ("given", "and"):
            return [condition for part in lower.parts for condition in self.conditions(part)]
        parts = list(listed(lower))
        if len(parts) in (3, 4) and parts[0].kind == "chain" and parts[-2].value == r"\dots":  # i = 1, ..., n
            (index, first, *_), sign = parts[0].parts, parts[0].value[0]
            members = Node("tuple", first.start, lower.end, (first, *parts[1:]), "{}")
            if sign.kind == "=":
                return [Node("chain", lower.start, lower.end, (index, members), (sign._replace(kind="in"),))]
        for at in range(len(parts) - 1):
            left, right = parts[at : at + 2]
            are_chains = left.kind == right.kind == "chain" and len(left.parts) == len(right.parts) == 2
            if are_chains and left.parts[0].kind == "number" and left.value[0].kind in ("<", "<="):  # 1 <= i, j <= n
                signs, (low, first), (second, high) = left.value + right.value, left.parts, right.parts
                if right.value[0].kind in ("<", "<=") and second.kind == "name" and second.value != first.value:
                    parts[at : at + 2] = [left._replace(parts=(low, v, high), value=signs) for v in (first, second)]
                    return parts
        return self.separate(parts)

    def bound_names(self, conditions: Sequence[Node], body: Node) -> list[str]:
        names: list[str] = []
        for condition in conditions:
            is_further_condition = len(condition.parts) < 3 and any(mentions(condition, name) for name in names)
            if not is_further_condition:
                names += [name for name in self.subjects(condition, body) if name not in names]
        return names

    def subjects(self, condition: Node, body: Node) -> list[str]:
        """The variables whose range a condition gives. Names that mean nothing yet come first."""
        sides = condition.parts if condition.kind == "chain" else (condition,)
        candidates = sides[1:-1] or sides[:1]
        if len(sides) == 2 and condition.value[0].kind in COMPARISONS and condition.value[0].kind != "=":
            candidates = sides
        symbols = [symbol.name for symbol in map(scripted, candidates) if symbol and symbol.name]
        if len(sides) > 2 and symbols:
            return [name for name in symbols if not self.is_known(name)] or symbols
        if scripted(candidates[0]):
            return [name for name in symbols if not self.is_known(name) and mentions(body, name)] or symbols[:1]
        inside = [part.value for part in walk(candidates[0]) if part.kind == "name"]  # as in ||x|| <= r
        used = [name for name in (*inside, *symbols) if mentions(body, name)]
        return [*(name for name in used if not self.is_known(name)), *used, *symbols, *inside][:1]

    def is_known(self, name: str) -> bool:
        return self.declared(name) is not None or (self.free is not None and name in self.setting.unbound)

    def range_of(self, conditions: Sequence[Node], upper: Node) -> list[Term]:
        """The conditions as formulas. With an upper limit, as in a sum, `i = 1` gives the lower one."""
        formulas: list[Term] = []
        for condition in conditions:
            if condition.kind == "chain" and upper.kind != "nothing" and condition.value[0].kind == "=":
                index, low = self.real(condition.parts[0]), self.term(condition.parts[1])
                formulas += [make("le", low, index), make("le", index, self.term(upper))]
            elif not scripted(condition):
                formulas += conjuncts(self.checked(condition, BOOL))
        if upper.kind != "nothing" and not any(condition.kind == "chain" for condition in conditions):
            formulas.append(make("le", self.bound[-1][1], self.term(upper)))
        return [formula for formula in formulas if formula is not TRUE]

    def runs(
        self, node: Node, indices: Sequence[Term], formulas: Sequence[Term], endless: bool = False
    ) -> tuple[list[Run], list[Term]]:
        """The limits of each index, and the conditions that are left. An index starts at 1 unless it is told
        otherwise. If nothing ends it, it has the range of the other sums; but with `endless`, `k >= 1` has no end."""
        rest, runs = list(formulas), list[Run]()
        is_condition = node.kind != "over" or node.parts[2].kind == "nothing"  # as in k <= x, which suits any real x
        for position, index in enumerate(indices):
            later = indices[position + 1 :]
            low, high = (_take_limit(rest, index, later, upward) for upward in (False, True))
            if high is None and later:  # i < j <= n bounds i too
                high = _take_limit(list(rest), later[-1], indices, upward=True)
            outer_ends = [self.ends.get(var) for _, var in self.bound if low is not None and var in low.free]
            high = high or next(filter(None, outer_ends), None)  # a sum over j > i ends where that over i does
            within_others = low is not None and any(var in low.free for var in indices)
            if high is None and not (endless and low is not None and not within_others):
                high = self.last_index(node, index, rest)
            low, high = low or number(1), None if high is None or high.op == "infinity" else high
            if is_condition:
                low, high = _rounded("ceil", low), high and _rounded("floor", high)
            runs.append(Run(index, low, high))
            self.ends[index] = high
        return runs, rest

    def last_index(self, node: Node, index: Term, conditions: Sequence[Term]) -> Term:
        """Where an index ends that is given no end: at the dimension for entries, and else like the other sums."""
        sets = [f.args[0] for f in conditions if f.op == "apply" and f.args[1] is index and f.args[0].sort == INDEX_SET]
        if sets:
            return self.end_of_sets(node, sets[0])
        name = index.name.partition("#")[0]
        for part in walk(node.parts[0]):
            found = part.kind == "sub" and part.parts[1].value == name and self.resolved(part)
            if found and explicit_sorts(found[0]) == ([], VEC):
                return self.dimension(node)
        if len({shape(last) for last in self.setting.last_indices}) == 1:
            last = self.real(self.setting.last_indices[0])
        elif self.setting.last_indices:
            raise self.error(node, "the other sums have several ranges, and this one has none", "give its limits")
        elif self.is_known("n") and self.setting.is_claim and "n" in self.setting.unbound:
            last = self.term(Node("name", node.start, node.end, (), "n"))
            if last.sort != INTEGER:
                raise self.error(node, "nothing shows what this index runs over", "give its limits")
        else:
            last = self.implied(node, "last index", "n", INTEGER)
            self.supply(make("ge", last, number(1)))
        for formula in conditions:  # the i of j != i is one of the indices
            if formula.op == "ne" and index in formula.args:
                other = formula.args[formula.args[0] is index]
                if other.op == "var" and "#" not in other.name:
                    self.supply(make("and", make("le", number(1), other), make("le", other, last)))
        return last

    def end_of_sets(self, node: Node, members: Term) -> Term:
        """A bound on every index in a finite set."""
        last, i = self.implied(node, "end of sets", "N", INTEGER), variable("i#member", INTEGER)
        within = make("and", make("le", number(1), i), make("le", i, last))
        self.supply(binder("forall", i, make("implies", make("apply", members, i), within)))
        return last


def _rounded(op: str, limit: Term) -> Term:
    return make(op, limit) if limit.sort == REAL else limit


def _take_limit(formulas: list[Term], index: Term, later: Sequence[Term], upward: bool) -> Term | None:
    """Remove the first formula that bounds the index on this side by earlier variables, and give that limit."""
    for formula in formulas:
        if formula.op not in ("le", "lt", "ge", "gt"):
            continue
        small, large = formula.args if formula.op in ("le", "lt") else formula.args[::-1]
        own, limit = (small, large) if upward else (large, small)
        if own is not index or not limit.free.isdisjoint([index, *later]):
            continue
        formulas.remove(formula)
        if formula.op in ("le", "ge") or limit.op == "infinity":
            return limit
        whole = _rounded("ceil" if upward else "floor", limit)
        if whole.op == "num":
            return number(whole.data - 1 if upward else whole.data + 1)
        return make("sub" if upward else "add", whole, number(1))
    return None
