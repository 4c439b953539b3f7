"""Expectations, probabilities and conditioning, all on one probability space."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ...kernel.logic.functions import applied, spine
from ...kernel.sorts import VEC
from ...kernel.terms import BOOL, INTEGER, REAL, SCALARS, Sort, Term, arrow, make, number, variable
from ..meanings import LAW, OUTCOME, OUTCOME_POINT, as_random, binder, joined, parameter_sorts
from ..tree import Node
from .algebra import Algebra

_CONDITIONING = arrow(OUTCOME, LAW)


def listed(node: Node) -> Sequence[Node]:
    return node.parts if node.kind == "list" else (node,)


class Chance(Algebra):
    def law(self, node: Node) -> Term:
        if "law" not in self.setting.made:
            for meaning in self.names.values():
                if isinstance(meaning, Term) and meaning.sort == LAW:
                    return meaning
        return self.implied(node, "law", "P", LAW)

    def has_random_variables(self) -> bool:
        return any(OUTCOME in parameter_sorts(meaning)[0] for meaning in self.names.values())

    def require_integrable(self, node: Node, law: Term, term: Term) -> None:
        """Assume that the term has a mean, and a conditional one if `law` is a conditional law."""
        name = "integrable_vector" if term.sort == VEC else "integrable"
        if OUTCOME_POINT in term.free:
            for each in dict.fromkeys([self.law(node), law]):
                self.supply(self.symbol(name, each, as_random(term)))

    def expectation(self, node: Node, term: Term, law: Term | None = None) -> Term:
        law = law or self.law(node)
        if term.sort not in (*SCALARS, VEC):
            return self.unknown(node, "only a number or a vector has an expectation", "take entries or a trace")
        self.require_integrable(node, law, term)
        return self.symbol("mean_vector" if term.sort == VEC else "mean", law, as_random(term))

    def probability(self, node: Node, event: Term, law: Term | None = None) -> Term:
        return self.symbol("Pr", law or self.law(node), as_random(event))

    def covariance(self, node: Node, left: Term, right: Term, law: Term | None = None) -> Term:
        law = law or self.law(node)
        if left.sort not in SCALARS or right.sort not in SCALARS:
            return self.unknown(node, "only numbers have a variance", r"write \mathbb{E}\|X - \mathbb{E}X\|^2")
        for term in (left, right, make("pow", left, number(2)) if left is right else make("mul", left, right)):
            self.require_integrable(node, law, term)
        return self.symbol("covariance", law, as_random(left), as_random(right))

    @contextmanager
    def inside_event(self) -> Iterator[None]:
        outer, self.in_event = self.in_event, True
        try:
            yield
        finally:
            self.in_event = outer

    def event(self, nodes: Sequence[Node]) -> Term:
        """In an event a comma means `and`."""
        with self.inside_event():
            return joined("and", [self.checked(node, BOOL) for node in nodes])

    def averaged(self, node: Node, name: str, args: Sequence[Node], subscript: Node | None = None) -> Term:
        """E, Pr, Var or Cov of the arguments, which may end in a condition. The subscript of E_t is a time."""
        law, given_event = self.law(node), None
        if args and args[-1].kind == "given":
            left, condition = args[-1].parts
            args = [*args[:-1], *listed(left)]
            law, given_event = self.condition(node, listed(condition))
            if subscript or (given_event and name in ("Var", "Cov")):
                return self.unknown(node)
        elif subscript:
            is_time = subscript.kind in ("name", "number", "+", "-") and not self.is_sigma_field(subscript)
            if not is_time or (time := self.term(subscript)).sort != INTEGER:
                return self.unknown(node, fix="the subscript of an expectation must be an integer time")
            law = applied(self.filtration(node, "F", time), OUTCOME_POINT)
        if not args or (name != "Pr" and len(args) != (2 if name == "Cov" else 1)):
            raise self.error(node, f"`{name}` has the wrong number of arguments")
        if name == "Pr":
            event = self.event(args)
            value = self.probability(node, make("and", event, given_event) if given_event else event, law)
        elif name == "E":
            term = self.term(args[0])
            if self.free is not None and OUTCOME_POINT not in term.free and not self.has_random_variables():
                return self.unknown(
                    node, f"nothing in `{self.quote(node)}` is random", "declare: --var 'X : random real'"
                )
            term = self.times(self.symbol("indicator", given_event), term) if given_event else term
            value = self.expectation(node, term, law)
        else:
            value = self.covariance(node, self.term(args[0]), self.term(args[-1]), law)
        if given_event is None:
            return value
        chance = self.probability(node, given_event)
        return (
            make("div", value, chance) if value.sort in SCALARS else self.times(make("div", number(1), chance), value)
        )

    def is_sigma_field(self, node: Node) -> bool:
        base = node.parts[0] if node.kind in ("sub", "call") else node
        return base.kind == "name" and base.value.endswith(("_cal", "_scr")) and not self.declared(base.value)

    def sigma_field(self, node: Node) -> Term:
        """The conditional law given a sigma-field, as a function of the outcome."""
        if node.kind != "name":
            return self.filtration(node, node.parts[0].value, self.checked(node.parts[1], INTEGER))
        self.setting.taken.discard(node.value)  # it keeps the user's name
        kernel = self.implied(node, ("field", node.value), node.value, _CONDITIONING)
        self.supply(self.symbol("conditional", self.law(node), kernel))
        return kernel

    def filtration(self, node: Node, name: str, time: Term) -> Term:
        """Sigma-fields with an integer index grow with it."""
        if self.is_sigma_field(Node("name", node.start, node.end, (), name)):
            self.setting.taken.discard(name)  # it keeps the user's name
        kernels = self.implied(node, ("filtration", name), name, arrow(INTEGER, _CONDITIONING))
        s, t = variable("s#time", INTEGER), variable("t#time", INTEGER)
        self.supply(binder("forall", t, self.symbol("conditional", self.law(node), applied(kernels, t))))
        nested = self.symbol("conditional", applied(kernels, s, OUTCOME_POINT), applied(kernels, t))
        self.supply(binder("forall", s, binder("forall", t, make("implies", make("le", s, t), nested))))
        return applied(kernels, time)

    def condition(self, node: Node, parts: Sequence[Node]) -> tuple[Term, Term | None]:
        """The law at the outcome given a sigma-field or random variables; or else the event that is given."""
        if len(parts) == 1 and [part.value for part in parts[0].parts] == ["sigma", "()"] and parts[0].parts[1].parts:
            parts = parts[0].parts[1].parts
        if len(parts) == 1 and self.is_sigma_field(parts[0]):
            return applied(self.sigma_field(parts[0]), OUTCOME_POINT), None
        if len(parts) in (3, 4) and parts[-2].value == r"\dots":
            return applied(self.history(node, parts[0], parts[-1]), OUTCOME_POINT), None
        with self.inside_event():
            terms = [self.term(part) for part in parts]
        if all(term.sort == BOOL for term in terms):
            return self.law(node), joined("and", terms)
        if any(term.sort == BOOL or OUTCOME_POINT not in term.free for term in terms):
            raise self.error(parts[0], "a condition is made of events, or else of random variables")
        given = terms[0]
        for term in terms[1:]:
            given = self.symbol("pair", given, term)
        observed = as_random(given)
        head, indices = spine(observed)
        if head.op != "var":  # it gets a law of its own for each value of the variables that are bound here
            head, indices = observed.plain, tuple(var for _, var in self.bound if var in observed.free)
        sort: Sort = _CONDITIONING
        for index in reversed(indices):
            sort = arrow(index.sort, sort)
        kernel = applied(self.implied(node, ("given", head, sort), "K", sort), *indices)
        self.supply(self.symbol("conditioned_on", self.law(node), kernel, observed))
        return applied(kernel, OUTCOME_POINT), None

    def history(self, node: Node, first: Node, last: Node) -> Term:
        """The conditional law given X_1, ..., X_t, which is that given the vector of their values."""
        ends = [spine(as_random(self.term(end))) for end in (first, last)]
        (family, low), (other, high) = ends
        if family is not other or parameter_sorts(family) != ([INTEGER, OUTCOME], REAL) or low != (number(1),):
            raise self.error(first, "cannot read this condition", r"write X_1, \dots, X_t, or a sigma-field")
        kernels = self.implied(node, ("history", family), "K", arrow(INTEGER, _CONDITIONING))
        kernel, i = applied(kernels, *high), variable("i#history", INTEGER)
        values = self.symbol("vector", binder("fun", i, applied(family, i, OUTCOME_POINT)), *high)
        self.supply(self.symbol("conditioned_on", self.law(node), kernel, as_random(values)))
        so_far = make("and", make("le", number(1), i), make("le", i, *high))
        self.supply(binder("forall", i, make("implies", so_far, self.symbol("known", kernel, applied(family, i)))))
        return kernel

    def distributed(self, term: Term, law: Node) -> Term:
        """That a random variable has a named law."""
        head, *args = law.parts if law.kind in ("row", "call") else (law,)
        if law.kind == "row":
            args = list(args[0].parts) if len(args) == 1 and args[0].kind == "tuple" else []
        name = head.value.partition("_")[0] if head.kind == "name" else ""
        space, function = self.law(law), as_random(term)
        if term.sort in SCALARS and name in ("N", "Normal", "normal") and len(args) == 2:
            return self.symbol("gaussian", space, function, *map(self.real, args))
        if term.sort in SCALARS and name in ("Bernoulli", "Bern", "Ber") and len(args) == 1:
            values, mean = (0, 1), self.real(args[0])
        elif term.sort in SCALARS and name in ("Rademacher", "Rad") and not args:
            values, mean = (-1, 1), number(0)
        else:
            return self.unknown(law, fix="the laws are N(mean, variance), Bernoulli(p) and Rademacher")
        takes_them = binder("forall", OUTCOME_POINT, joined("or", [make("eq", term, number(v)) for v in values]))
        has_mean = make("eq", self.symbol("mean", space, function), mean)
        return joined("and", [takes_them, self.symbol("integrable", space, function), has_mean])
