"""What phrases such as `f is convex` and `X and Y are independent` say."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from ...kernel.logic.functions import applied, reduced
from ...kernel.sorts import MAT, VEC
from ...kernel.terms import BOOL, INTEGER, REAL, SCALARS, Sort, Term, arrow, make, number, variable
from ..meanings import OUTCOME, as_random, binder, joined, parameter_sorts, under
from ..tree import Node, scripted
from .orders import Orders

_MONOTONE = {"increasing": "le", "decreasing": "ge", "strictly increasing": "lt", "strictly decreasing": "gt"}
_SIGNS = {"positive": "gt", "nonnegative": "ge", "negative": "lt", "nonpositive": "le"}


class Properties(Orders):
    def read_phrase(self, node: Node, wanted: Sort | None) -> Term:
        """Its parts are a parameter, such as the L of L-smooth, and the subjects."""
        parameter, *subjects = node.parts
        if node.value == "independent":
            return self.independent(node, subjects)
        if node.value in ("iid", "identically distributed"):
            alike = self.identically_distributed(node, subjects)
            return make("and", self.independent(node, subjects), alike) if node.value == "iid" else alike
        if node.value == "disjoint":
            pairs = combinations([self.checked(subject, BOOL) for subject in subjects], 2)
            return joined("and", [make("not", make("and", *pair)) for pair in pairs] or [self.unknown(node)])
        return joined("and", [self.property_of(node, subject, parameter) for subject in subjects])

    def property_of(self, node: Node, subject: Node, parameter: Node) -> Term:
        symbol = scripted(subject)
        index = symbol.index if symbol and self.is_sequence_or_family(subject) else None
        with self.scope():
            is_general = index is not None and index.kind == "name" and not self.is_known(index.value)
            var = self.introduce(index.value, INTEGER) if index and is_general else None  # each f_i is convex
            formula = self.has_property(node, self.term(subject), parameter)
        if formula is None:
            return self.unknown(node, f"cannot read `{node.value}` of `{self.quote(subject)}`", "state it as a formula")
        return binder("forall", var, formula) if var else formula

    def is_sequence_or_family(self, node: Node) -> bool:
        found = self.resolved(node)
        return found is not None and found[1] is not None

    def has_property(self, node: Node, term: Term, parameter: Node) -> Term | None:
        if node.value == "measurable":
            field = self.sigma_field(parameter)
            if field.op != "apply":
                return self.symbol("known", field, as_random(term))
            (filtration, time), later = field.args, variable("u#later", INTEGER)  # a filtration forgets nothing
            known = self.symbol("known", applied(filtration, later), as_random(term))
            return binder("forall", later, make("implies", make("le", time, later), known))
        value = None if parameter.kind == "nothing" else self.real(parameter)
        if term.sort == MAT:
            return self.of_matrix(node, term)
        if term.sort == arrow(VEC, REAL):
            return self.of_field(node, term, value)
        if term.sort.name == "->" and term.sort.args[0] in SCALARS and term.sort.args[1] in SCALARS:
            return self.of_function(node, term, value)
        if term.sort in SCALARS and node.value in _SIGNS:
            return make(_SIGNS[node.value], term, number(0))
        return None

    def of_matrix(self, node: Node, matrix: Term) -> Term | None:
        match node.value:
            case "symmetric":
                return make("eq", self.transposed(matrix), matrix)
            case "positive semidefinite" | "positive definite":
                sign = "⪯" if node.value == "positive semidefinite" else "≺"
                return self.loewner(node, self.fitted(node, number(0), MAT), matrix, sign)
            case "invertible":
                return self.symbol("invertible", matrix, self.dimension(node))
            case "orthogonal":
                return make("eq", self.times(self.transposed(matrix), matrix), self.symbol("eye", self.dimension(node)))
        return None

    def of_field(self, node: Node, function: Term, value: Term | None) -> Term | None:
        """A property of a real function of a vector."""
        if node.value == "concave":
            x = variable("x#concave", VEC)
            negated = binder("fun", x, make("neg", applied(function, x)))
            return self.symbol("convex", reduced(negated), self.dimension(node))
        if node.value in ("convex", "differentiable"):
            return self.symbol(node.value, function, self.dimension(node))
        if value is not None:
            return self.symbol(node.value.replace(" ", "_"), function, value, self.dimension(node))
        return None

    def of_function(self, node: Node, function: Term, value: Term | None) -> Term | None:
        """A property of a function on the reals, or of a sequence."""
        x, y = (variable(f"{name}#property", function.sort.args[0]) for name in "xy")
        at_x, at_y = (reduced(applied(function, point)) for point in (x, y))
        if node.value in _SIGNS:
            return binder("forall", x, make(_SIGNS[node.value], at_x, number(0)))
        if node.value in _MONOTONE:
            op = _MONOTONE[node.value]
            formula = under([make("lt" if op in ("lt", "gt") else "le", x, y)], make(op, at_x, at_y))
            return binder("forall", x, binder("forall", y, formula))
        if x.sort == INTEGER:
            return None
        if node.value == "differentiable":
            return binder("forall", y, binder("derivative_exists", x, at_x, y))
        if node.value == "continuous":
            exists, limit = (binder(op, x, at_x, y) for op in ("limit_exists", "limit"))
            return binder("forall", y, make("and", exists, make("eq", limit, at_y)))
        if node.value in ("convex", "concave"):
            body = at_x if node.value == "convex" else make("neg", at_x)
            return self.symbol("convex_on_reals", reduced(binder("fun", x, body)))
        if value is None:
            return None
        if node.value == "strongly convex":
            square = make("div", make("mul", value, make("pow", x, number(2))), number(2))
            return self.symbol("convex_on_reals", binder("fun", x, make("sub", at_x, square)))
        if node.value == "smooth":
            at_x, at_y = (reduced(applied(self.differentiated(function), point)) for point in (x, y))
        change, distance = make("abs", make("sub", at_x, at_y)), make("abs", make("sub", x, y))
        return binder("forall", x, binder("forall", y, make("le", change, make("mul", value, distance))))

    def independent(self, node: Node, subjects: Sequence[Node]) -> Term:
        """Each is independent of all those before it, taken together."""
        if len(subjects) == 1:
            return self.symbol("independent_family", self.law(node), self.family(subjects[0]))
        earlier, *others = map(self.term, subjects)
        formulas = []
        for term in others:
            formulas.append(self.symbol("independent_pair", self.law(node), as_random(earlier), as_random(term)))
            earlier = self.symbol("pair", earlier, term)
        return joined("and", formulas)

    def identically_distributed(self, node: Node, subjects: Sequence[Node]) -> Term:
        indices = [variable(f"{name}#family", INTEGER) for name in "ij" if len(subjects) == 1]
        if indices:
            members = [applied(self.family(subjects[0]), index) for index in indices]
        else:
            members = [as_random(self.term(subject)) for subject in subjects]
        first, *others = (self.symbol("image", self.law(node), member) for member in members)
        formula = joined("and", [make("eq", first, other) for other in others])
        for index in reversed(indices):
            formula = binder("forall", index, formula)
        return formula

    def family(self, member: Node) -> Term:
        """The sequence of random variables that X_i or (X_i) stands for."""
        while member.kind == "tuple" and len(member.parts) == 1:
            member = member.parts[0]
        found = self.resolved(member) or self.resolved(member._replace(value=str(member.value).rpartition("_")[0]))
        if found is None or not isinstance(found[0], Term) or parameter_sorts(found[0])[0] != [INTEGER, OUTCOME]:
            fix = "declare it, as in `X : integer -> random real`"
            raise self.error(member, f"`{self.quote(member)}` is not a sequence of random variables", fix)
        return found[0]
