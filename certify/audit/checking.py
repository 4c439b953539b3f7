"""Deciding the lines of one statement, in order, under the eye of the kernel's ledger."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from ..kernel.errors import Rejected
from ..kernel.logic import rules
from ..kernel.logic.functions import instance
from ..kernel.logic.rules import Fact
from ..kernel.logic.statement import Line, Statement, constant_values
from ..kernel.logic.theorem import Ledger, Point, Trust, at_values, check_point, owed
from ..kernel.printing import show
from ..kernel.scalar import defined
from ..kernel.terms import SCALARS, TRUE, Claim, Term, conjuncts, number, substitute
from ..language.outline import Hint, Item
from ..numeric.balls import values_at
from ..numeric.budget import OUT_OF_TIME
from ..search import Budget, prove, refute
from ..search.logic import Context, Prover, Stuck
from ..search.logic.selection import connected
from ..search.logic.shapes import is_scalar
from .confirming import model_of
from .options import Options
from .points import BRIEF, candidate, denial, opened, supported
from .results import Check
from .wording import explained

NEARBY = 40  # facts without a quantifier that a search is given
FEW = 3  # earlier checks, past which a line is first tried without them
GLANCE = 0.02  # seconds for that
MOST_GRANTS = 6  # that are brought in one at a time
FIRST_TRY = 0.25  # seconds of search before a counterexample is looked for


class Checker:
    """`establish` is told of every lemma that a proof uses, before the ledger looks for it in `trust`.

    `open_library` is called before the methods are, since their proofs may use any lemma. Without it they are not used.
    """

    def __init__(
        self,
        file: str,
        statement: Statement,
        prover: Prover,
        trust: Trust,
        establish: Callable[[Fact], None],
        options: Options,
        open_library: Callable[[], None] | None = None,
        methods_first: bool = False,
    ) -> None:
        self.open_library, self.methods_first, self.used_methods = open_library, methods_first, False
        self.file, self.statement, self.prover, self.options = file, statement, prover, options
        self.values, self.establish = constant_values(statement), establish
        self.ledger = Ledger(statement, trust)
        self.evidence: list[Fact | Point | None] = []
        self.origins: dict[Fact, int] = {}  # the line of the file that gave a fact
        self.lemma_names: dict[Term, str] = {}
        self.names: dict[Term, Term] = {}  # the `let` name of each value
        self.left_by_methods: Term | None = None  # of the line that is being decided
        self.example: Point | None = None

    def put(self, term: Term) -> Term:
        """The term with the constants' values."""
        return substitute(term, self.values) if self.values else term

    def line(self, item: Item) -> Line:
        return at_values(self.statement.lines[item.index], self.values)

    def hints(self, item: Item) -> list[Hint]:
        return [
            h._replace(formulas=tuple(map(self.put, h.formulas)), values=tuple(v and self.put(v) for v in h.values))
            for h in item.hints
        ]

    def why(self, stuck: Stuck) -> tuple[str, str]:
        """The reason, and the goal left open."""
        return explained(stuck, self.names, list(self.ledger.hypotheses))

    def may_search(self, item: Item) -> bool:
        key = self.file, item.line, item.index
        if self.options.progress:
            self.options.progress(key)
        return key not in self.options.give_up

    def search(self, item: Item, context: Context) -> Fact | Point | Stuck:
        """A proof, if possible one that grants no unproved check, or else a counterexample."""
        if not self.may_search(item):
            return Stuck(OUT_OF_TIME)
        line, hints, seconds = self.line(item), self.hints(item), self.options.seconds

        def attempt(seconds: float, granting: bool) -> Fact | Stuck:
            try:
                return self.prover.prove(owed(line), context, hints, seconds, granting)
            except Stuck as why:
                return why

        if self.methods_first:
            return self.search_with_methods_first(line, context, attempt)
        if not hints and (found := self.as_a_claim(line, context) or self.by_methods_again(line, context)):
            return found
        remark, why, self.left_by_methods = "", Stuck(""), None
        for effort in dict.fromkeys([min(seconds, FIRST_TRY), seconds]):
            if effort <= FIRST_TRY or why.starved:
                if isinstance(result := attempt(effort, context.has_granted), Fact):
                    return self.without_grants(result, line, attempt)
                why = result
            if not remark:
                point, remark = self.counterexample(line, context, effort)
                if point:
                    return point
            if effort <= FIRST_TRY and (found := self.by_methods(line, context)):
                return found
        if context.has_granted and isinstance(result := attempt(min(seconds, FIRST_TRY), False), Fact):
            return result
        reason, left_open = self.why(why)
        is_reduced = not hints and self.left_by_methods not in (None, owed(line))
        return Stuck("; ".join(filter(None, [reason, remark])), (is_reduced and self.left_by_methods) or left_open)

    def as_a_claim(self, line: Line, context: Context) -> Fact | Point | None:
        """A quick answer from the hypotheses alone, so that a line costs no more for having many others before it."""
        goal, seconds = owed(line), min(self.options.seconds, GLANCE)
        is_long = len(self.evidence) - len(self.ledger.hypotheses) >= FEW
        if not (is_long or context.has_granted) or not is_scalar(goal) or goal.op == "and":
            return None
        hypotheses = [part for formula in (*self.ledger.hypotheses, *line.local) for part in conjuncts(formula)]
        if len(hypotheses) > NEARBY:
            return None
        facts = [fact for part in hypotheses if is_scalar(part) and (fact := context.lookup(part))]
        near = connected(goal, (), [fact.formula for fact in facts], 4)
        self.prover.leaves.begin(seconds, granting=False)
        if is_long and (fact := self.prover.leaves.prove(goal, [f for f in facts if f.formula in near], seconds)):
            return fact
        if not context.has_granted or not all(map(is_scalar, hypotheses)):
            return None
        # After a slip, a search for a proof would wade through all that is granted.
        return (
            self.with_few_grants(line, context)
            or self.counterexample(line, context, min(self.options.seconds, FIRST_TRY))[0]
        )

    def with_few_grants(self, line: Line, context: Context) -> Fact | Point | None:
        """Decide a line from its hypotheses, and grant an unproved check only when a counterexample violates it."""
        claim = self.ledger.to_refute(line)
        if not all(map(is_scalar, claim.assumptions)) or self.example:
            return None
        used = [*self.ledger.hypotheses, *line.local]
        budget = Budget(min(self.options.seconds, FIRST_TRY))
        for _ in range(MOST_GRANTS):
            small = Claim(tuple(used), claim.goal)
            outcome = refute(small, budget)
            if outcome.witness is None:
                outcome = prove(small, budget, explain=False)
            if outcome.proof:
                premises = [context.lookup(used[position]) for position in outcome.used]
                if None in premises:
                    return None
                fact = rules.leaf([*filter(None, premises)], claim.goal, outcome.proof)
                self.prover.leaves.methods[fact] = outcome.method
                return fact
            if outcome.witness is None or not set(claim.variables) <= outcome.witness.keys():
                return None
            there = values_at(outcome.witness)
            if not (violated := [formula for formula in claim.assumptions if there.holds(formula) is False]):
                others = {var: number(0) for var in self.statement.variables if var.sort in SCALARS}
                return self.confirmed(Point(others | outcome.witness), claim)
            used.append(violated[-1])
        return None

    def search_with_methods_first(
        self, line: Line, context: Context, attempt: Callable[[float, bool], Fact | Stuck]
    ) -> Fact | Point | Stuck:
        """The same searches for a line that has only hypotheses before it, and no lemma or hint to guide the prover."""
        from ..search import methods

        self.used_methods, seconds = True, self.options.seconds
        claim = self.ledger.to_refute(line)
        decision = methods.decide(claim, Budget(seconds))
        if isinstance(decision.evidence, Point):  # a model does not say at which value a `forall` fails
            return self.against_all_values(claim, min(seconds, FIRST_TRY)) or decision.evidence
        if decision.evidence:
            return decision.evidence
        if isinstance(result := attempt(min(seconds, FIRST_TRY), False), Fact):
            return result
        point, _ = self.counterexample(line, context, min(seconds, FIRST_TRY))
        point = point or self.against_all_values(claim, min(seconds, 1))
        return point or Stuck(decision.reason, *filter(None, [decision.open_goal]))

    def by_methods_again(self, line: Line, context: Context) -> Fact | None:
        """Once a proof has needed the methods, they are the likelier to settle its next line of that kind."""
        goal = owed(line)
        if not self.used_methods or is_scalar(goal):
            return None
        from ..search import methods

        known = [*context.newest(general=True), *context.relevant([goal], NEARBY)]
        sound = [fact for fact in known if not fact.granted]
        found = methods.prove(goal, sound, min(self.options.seconds, FIRST_TRY)).evidence
        return found if isinstance(found, Fact) else None

    def by_methods(self, line: Line, context: Context) -> Fact | Point | None:
        """A proof or a counterexample by the methods for vectors, sums, expectations and analysis."""
        goal, seconds = owed(line), self.options.seconds / 3
        known = [*context.newest(general=True), *context.relevant([goal], NEARBY)]
        if not self.open_library or all(is_scalar(term) for term in (goal, *(fact.formula for fact in known))):
            return None
        from ..search import methods

        self.open_library()
        self.used_methods = True
        sound = [fact for fact in known if not fact.granted]
        fact, _, self.left_by_methods = methods.prove(goal, sound, seconds)
        if fact:
            return fact
        claim = self.ledger.to_refute(line)
        with suppress(Rejected):
            if point := methods.deciding.refute(claim, seconds):
                self.check_point(point, claim)
                return point
        return methods.prove(goal, known, seconds).evidence if len(sound) < len(known) else None

    def without_grants(self, fact: Fact, line: Line, attempt: Callable[[float, bool], Fact | Stuck]) -> Fact:
        """A proof that needs no unproved check, if there is one."""
        for effort in dict.fromkeys([min(self.options.seconds, FIRST_TRY), self.options.seconds] * bool(fact.granted)):
            if isinstance(result := attempt(effort, False), Fact):
                return result
            if not result.starved or self.needs_a_grant(line):
                break
        return fact

    def needs_a_grant(self, line: Line) -> bool:
        """Whether a longer search would be wasted, as it surely is if the line fails under the hypotheses alone."""
        claim = Claim((*self.ledger.hypotheses, *line.local), owed(line))
        return not all(map(is_scalar, claim.assumptions)) or candidate(claim, (), FIRST_TRY) is not None

    def counterexample(self, line: Line, context: Context, seconds: float) -> tuple[Point | None, str]:
        """A confirmed point. Failing that, a remark about one that meets all the facts that can be evaluated."""
        claim = self.ledger.to_refute(line)
        if self.example and not self.example.model and (point := self.at_the_example(self.example, claim, seconds)):
            return point, ""
        derived = () if all(map(is_scalar, claim.assumptions)) else context.relevant([claim.goal], NEARBY)
        known = Claim((*claim.assumptions, *(fact.formula for fact in derived)), claim.goal)
        if (values := candidate(known, self.statement.variables, seconds)) is None:
            return None, ""
        values = {**(self.example.values if self.example else {}), **values}
        if point := self.confirmed(Point(values), claim):
            return point, ""
        if not is_scalar(claim.goal):  # the values of its functions were guessed, or nothing was evaluated
            return None, ""
        shown = ", ".join(f"{var.name} = {show(values[var])}" for var in Claim((), claim.goal).variables)
        return None, f"it fails{' at ' + shown if shown else ''}, but no point is confirmed to meet every earlier fact"

    def against_all_values(self, claim: Claim, seconds: float) -> Point | None:
        """A counterexample to a goal that begins with `forall`. In a file, its block finds one."""
        bound, guards, body = opened(claim.goal)
        if not bound or any(var.sort not in SCALARS for var in claim.variables):
            return None
        values = candidate(Claim((*claim.assumptions, *guards), body), (*bound, *claim.variables), seconds)
        if not values:
            return None
        point = Point({var: values[var] for var in claim.variables})
        try:
            fact = denial(instance(claim.goal, point.values), [values[var] for var in bound], self.prover, seconds)
        except (Stuck, Rejected):
            return None
        return self.confirmed(point, claim, known=[fact])

    def at_the_example(self, example: Point, claim: Claim, seconds: float) -> Point | None:
        """A counterexample at the instance, whose hypotheses are proved, with values for the blocks' variables."""
        local = [instance(f, example.values) for f in claim.assumptions if not f.free <= example.values.keys()]
        found = candidate(Claim(tuple(local), instance(claim.goal, example.values)), (), seconds)
        return None if found is None else self.confirmed(Point(example.values | found), claim)

    def confirmed(self, point: Point, claim: Claim, seconds: float = BRIEF, known: Sequence[Fact] = ()) -> Point | None:
        """The point, with any proofs that it still needs, if the kernel agrees that the claim fails there."""
        context = Context()
        for fact in (*known, *(self.example.facts if self.example else ())):
            context.add(fact)
        try:
            point = supported(point.values, claim, self.prover, seconds, context)
            self.check_point(point, claim)
        except (Stuck, Rejected):
            return None
        return point

    def check_point(self, point: Point, claim: Claim) -> object:
        for fact in point.facts:
            self.establish(fact)
        return check_point(point, claim, self.ledger.trust)

    def enter(self, item: Item, result: Fact | Point | Stuck) -> tuple[Check, Fact]:
        """Record a line's evidence. The fact is what later lines may use: granted, if there is no proof."""
        line = self.line(item)
        proofs = result.facts if isinstance(result, Point) else [result] if isinstance(result, Fact) else []
        for proof in proofs:
            self.establish(proof)
        under = self.ledger.to_refute(line).assumptions if isinstance(result, Point) else ()
        try:
            finding = self.ledger.enter(line, None if isinstance(result, Stuck) else result)
        except Rejected as why:
            return self.enter(item, Stuck(f"the kernel rejected what was found: {why}"))
        self.evidence.append(None if isinstance(result, Stuck) else result)
        check = Check(item.kind, item.line, finding.verdict, item.written, item.label, item.link, line.formula)  # type: ignore[arg-type]
        check = replace(check, position=item.index)
        if isinstance(result, Fact):
            check = self.explained(check, result)
        elif isinstance(result, Point):
            check = replace(check, witness=finding.witness, model=model_of(finding), under=under)
        elif finding.verdict == "unknown":
            reason, left_open = self.why(result)
            check = replace(check, reason=reason, open_goal=left_open)
        if finding.verdict == "cited":
            return check, rules.assume(line.formula)
        if isinstance(result, Fact) and line.kind != "cite":
            return check, result
        return check, rules.grant(line.local, line.formula)

    def decide(self, item: Item, context: Context) -> Fact | Point | Stuck:
        return Stuck("") if item.kind == "cite" and owed(self.line(item)) is TRUE else self.search(item, context)

    def explained(self, check: Check, fact: Fact) -> Check:
        """Say how a proof goes, and which earlier lines and lemmas it uses directly."""
        lines, given, lemmas, method = dict[int, None](), dict[Term, None](), dict[str, None](), ""
        pending, seen = [fact], {fact}
        for top in pending:
            whole = top
            while whole.rule == "part" and whole not in self.origins:
                whole = whole.premises[0]
            if whole in self.origins:
                lines[self.origins[whole]] = given[top.formula] = None
                continue
            if top.rule == "lemma":
                lemmas[self.lemma_names.get(top.arguments[0].plain, "")] = None
            method = method or self.prover.leaves.methods.get(top, "")
            pending += [premise for premise in top.premises if premise not in seen]
            seen.update(top.premises)
        by_lemmas = "from the library's lemmas, without hints" if self.methods_first else "an instance of a lemma"
        method = method or (by_lemmas if lemmas else "an earlier fact" if lines else "")
        check = replace(check, method=method, uses=tuple(sorted(lines)), given=tuple(given), lemmas=tuple(lemmas))
        if check.verdict == "conditional" and not fact.granted:
            return replace(check, reason="it uses a lemma that is not proved")
        return check

    def evidence_of(self, terms: Sequence[Term], context: Context) -> list[Fact]:
        """Facts that show the terms to be defined. Raises Stuck."""
        facts = []
        for term in terms:
            if (condition := defined(term)) is not TRUE:
                try:
                    facts.append(self.prover.prove(condition, context, (), self.options.seconds))
                except Stuck:
                    try:
                        facts.append(self.prover.prove(condition, context, (), self.options.seconds, True))
                    except Stuck:
                        reason = f"{show(term)[:300]} is not shown to be defined wherever its guards hold"
                        raise Stuck(reason, condition) from None
        return facts
