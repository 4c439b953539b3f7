"""Goals with no quantifier to open. They go to the scalar prover with the facts at hand, then with those rewritten,
and then with instances that nobody asked for, whose hypotheses are proved only if the proof turns out to use them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from math import inf
from typing import NamedTuple, Protocol

from ...kernel.errors import Rejected
from ...kernel.logic import rules
from ...kernel.logic.rules import Fact
from ...kernel.printing import show
from ...kernel.terms import FALSE, SCALARS, TRUE, Claim, Term, conjuncts, make, number, subterms
from .context import Context, parts
from .equations import Equations, can_rewrite, rewrites
from .generals import RECENT, General, Pool, consequences, fact_instances, routine_instances
from .leaves import Leaves
from .matching import Guess
from .selection import connected, needed, pulls, within_reach
from .shapes import atoms, is_scalar, special_terms
from .tasks import GLANCE, Stuck, Task

FEW, MANY = 40, 300  # facts drawn from a long proof at first, and when that has failed
MAX_DEPTH = 3  # hypotheses of instances that serve hypotheses of instances
AT_A_GLANCE = 0.04  # seconds for a goal as it stands, before names are tried
WITH_NAMES = 0.6  # seconds at most for a goal with names
RETRIES = 4  # after an instance that a proof used turns out not to apply
RECENT_OPAQUE = 6  # facts about objects that may call for instances; more make the search slow, and seldom help


class Opener(Protocol):
    """What an attack needs of the search that opened its goal."""

    leaves: Leaves
    equations: Equations
    routine: list[General]
    rewrites: list[General]

    def subgoal(self, goal: Term, context: Context, task: Task) -> Fact | None: ...

    def evidence(self, terms: Sequence[Term], context: Context, task: Task) -> list[Fact] | None: ...

    def instance(
        self, general: General, guess: Guess, context: Context, task: Task
    ) -> tuple[Fact | None, Stuck | None]: ...


class Offer(NamedTuple):
    """A formula for the scalar prover, and a way to the fact that states it, or to a weaker one, or to none."""

    formula: Term
    fact: Callable[[], Fact | None]
    costly: bool = False


def _offer(fact: Fact) -> Offer:
    return Offer(fact.formula, lambda: fact, bool(fact.granted))


def _split(formula: Term, whole: Callable[[], Fact | None], costly: bool) -> list[Offer]:
    """An offer for each conjunct. The whole is made at most once."""
    made = cache(whole)

    def part(wanted: Term) -> Fact | None:
        fact = made()
        return fact and next((part for part in parts(fact) if part.formula.plain is wanted.plain), fact)

    plain = [f for f in conjuncts(formula) if f is not TRUE and f.op not in ("forall", "exists")]
    return [Offer(f, partial(part, f), costly) for f in plain]


class Attack:
    def __init__(self, prover: Opener, goal: Term, context: Context, task: Task) -> None:
        if goal is FALSE:  # it has no unknown to start from
            task = task._replace(near=(*task.near, *(fact.formula for fact in islice(context.newest(), FEW))))
        self.prover, self.leaves, self.goal, self.context, self.task = prover, prover.leaves, goal, context, task
        self.facts = [fact for fact in context.relevant([goal, *task.near], FEW) if self.leaves.usable(fact)]
        self.offers = list(map(_offer, self.facts))
        self.tried: set[object] = set()

    def run(self) -> Fact | None:
        goal, task = self.goal, self.task
        stated = list(self.offers)
        if not task.depth and is_scalar(goal) and (fact := self.with_names()):
            return fact
        for _ in self.stages():
            if fact := self.attempt(goal, task.near, self.offers) or self.rewritten():
                return fact
        if task.depth:
            return None
        self.leaves.last = Claim(tuple(self.chosen(goal, task.near, stated)), goal)
        facts = [fact for fact in self.context.relevant([goal, *task.near], MANY) if self.leaves.usable(fact)]
        return self.leaves.prove(goal, facts, task.seconds if all(is_scalar(f.formula) for f in facts) else 2 * GLANCE)

    def chosen(self, goal: Term, near: Sequence[Term], offers: Sequence[Offer]) -> list[Term]:
        formulas = needed(goal, list({offer.formula.plain: offer.formula for offer in offers}.values()))
        return needed(goal, connected(goal, near, formulas, 2 if self.task.depth else 4))

    def attempt(self, goal: Term, near: Sequence[Term], offers: list[Offer], seconds: float = inf) -> Fact | None:
        for _ in range(RETRIES):
            by_formula = {offer.formula.plain: offer for offer in reversed(offers)}
            formulas, found = self.chosen(goal, near, offers), None
            if goal.plain in by_formula:
                used: Sequence[Term] = [goal]
            elif within_reach(goal, formulas):
                costly = [formula for formula in formulas if by_formula[formula.plain].costly]
                if not (found := self.leaves.find(goal, formulas, min(seconds, self.task.seconds), costly)):
                    return None
                used = found.premises
            else:
                return None
            facts = []
            for formula in used:
                fact = by_formula[formula.plain].fact()
                if fact is None or fact.formula.plain is not formula.plain:
                    offers[:] = [offer for offer in offers if offer.formula.plain is not formula.plain]
                    offers += [_offer(fact)] if fact else []
                    break
                facts.append(fact)
            else:
                return self.leaves.conclude(goal, found, facts) if found else facts[0]
        return None

    def with_names(self) -> Fact | None:
        """If the goal is not easy as it stands, try variables for its abbreviations, or for its special functions.

        Many a step is plain algebra in those, and their insides only distract the scalar prover.
        """
        formulas = self.chosen(self.goal, self.task.near, self.offers)
        present = set(subterms(self.goal))
        lets = [term for context in self.context.chain for term in context.abbreviated[-RECENT:]]
        lets = [term for term in lets if term.args and term.sort in SCALARS]
        known, special = set(subterms(*formulas)), special_terms(self.goal)
        choices = []
        if not present.isdisjoint(lets):
            choices.append(lets)
        if special and known.issuperset(special):
            choices.append(special)
        if not choices or not all(map(is_scalar, formulas)):
            return None
        fact, hard = self.glanced()
        if fact or not hard:
            return fact
        for terms in choices:
            if fact := self.named([term for term in terms if term in present or term in known], formulas):
                return fact
        return None

    def glanced(self) -> tuple[Fact | None, bool]:
        """A brief try at the goal as it stands, and whether that try, not the whole check, ran out of work."""
        starved_before, self.leaves.starved = self.leaves.starved, False
        fact = self.attempt(self.goal, self.task.near, self.offers, AT_A_GLANCE)
        ran_out, self.leaves.starved = self.leaves.starved, starved_before
        return fact, ran_out

    def named(self, terms: Sequence[Term], formulas: Sequence[Term]) -> Fact | None:
        brief = Task((), min(self.task.seconds, GLANCE), MAX_DEPTH)
        evidence = self.prover.evidence(terms, self.context, brief) if terms else None
        if evidence is None:
            return None
        facts = [fact for fact in self.facts if fact.formula in formulas]
        for term in terms:
            signs = (self.prover.subgoal(make(op, term, number(0)), self.context, brief) for op in ("gt", "ge"))
            facts += islice(filter(None, signs), 1)
        claim = rules.with_names(Claim(tuple(fact.formula for fact in facts), self.goal), terms)
        by_formula = dict(zip(claim.assumptions, facts, strict=True))
        kept = needed(claim.goal, connected(claim.goal, (), list(by_formula), 4))
        costly = [formula for formula in kept if by_formula[formula].granted]
        if not (found := self.leaves.find(claim.goal, kept, min(self.task.seconds / 2, WITH_NAMES), costly)):
            return None
        premises = [by_formula[formula] for formula in found.premises]
        fact = rules.named_leaf(premises, self.goal, terms, found.proof, evidence)
        self.leaves.methods[fact] = re.sub(r"#(\d+)", lambda name: f"({show(terms[int(name[1])])})", found.method)
        return fact

    def rewritten(self) -> Fact | None:
        """Prove the goal's normal form from those of the facts."""
        formulas = [f for f in (self.goal, *(offer.formula for offer in self.offers)) if not is_scalar(f)]
        if not formulas:
            return None
        store, task = self.prover.equations, self.task
        equations = [fact for fact in self.facts if rewrites(fact.formula, self.goal)]
        equations += store.of([*self.prover.rewrites, *filter(can_rewrite, task.hints)], formulas)
        if not equations:
            return None

        def normal(offer: Offer) -> list[Offer]:
            formula = store.normal(offer.formula, equations)[0]
            if formula is offer.formula:
                return [offer]
            return _split(formula, lambda: (fact := offer.fact()) and store.rewritten(fact, equations), offer.costly)

        goal, used = store.normal(self.goal, equations)
        offers = [new for offer in self.offers for new in normal(offer)]
        if goal is not self.goal:
            for general in (general for general in self.prover.routine if not general.shape.hypotheses):
                for guess in routine_instances(general, Pool(goal), 4):
                    offers += [new for offer in self.instance(general, guess) for new in normal(offer)]
        proof = self.attempt(goal, [store.normal(formula, equations)[0] for formula in task.near], offers)
        if proof is None or goal is self.goal:
            return proof
        evidence = self.prover.evidence([self.goal], self.context, task)
        return None if evidence is None else rules.rewrite(proof, used, self.goal, evidence)

    def instance(self, general: General, guess: Guess) -> list[Offer]:
        deeper = self.task.bare.speculative
        try:
            conclusion = guess.put(general.shape.conclusion)
            hypotheses = [guess.put(hypothesis) for hypothesis in general.shape.hypotheses]
        except Rejected:
            return []
        for hypothesis in hypotheses:
            absurd = hypothesis.op in ("ne", "lt", "gt") and hypothesis.args[0] is hypothesis.args[1]
            if absurd or hypothesis.plain is self.goal.plain:
                return []
        return _split(conclusion, lambda: self.prover.instance(general, guess, self.context, deeper)[0], True)

    def stages(self) -> Iterator[None]:
        """Pause with the facts as they are, and then after each batch of instances, the cheap ones first."""
        yield
        goal, task, routine = self.goal, self.task, self.prover.routine
        facts = [f for f in self.context.newest(general=True) if f.formula.op in ("forall", "implies")]
        own = [General("", fact.formula, fact) for fact in facts[:RECENT] if self.leaves.usable(fact)]
        if task.depth >= MAX_DEPTH or not (own or routine) or (task.depth and is_scalar(goal)):
            return
        near = [] if task.depth else list(task.near)
        opaque = [offer.formula for offer in self.offers if not is_scalar(offer.formula)]
        pool = Pool(goal, [*near, *connected(goal, near, opaque, 1)[-RECENT_OPAQUE:]], opaque[-RECENT_OPAQUE:])

        def add(generals: Sequence[General], eager: bool = False) -> bool:
            before = len(self.offers)
            for general in generals:
                guesses = (
                    fact_instances(general, pool, 3) if general.fact else routine_instances(general, pool, 8, eager)
                )
                for guess in [*guesses, *([] if general.fact else consequences(general, [g.formula for g in own], 4))]:
                    if (key := (general.formula, frozenset(guess.values.items()))) not in self.tried:
                        self.tried.add(key)
                        offers = self.instance(general, guess)
                        if any(_speaks_of(offer.formula, pool) for offer in offers):
                            self.offers += offers
                            pool.add([offer.formula for offer in offers], 1)
            return len(self.offers) > before

        costly = [g for g in routine if any(hypothesis.quantified for hypothesis in g.shape.hypotheses)]
        cheap = [general for general in routine if general not in costly]

        def add_and_follow(generals: Sequence[General], eager: bool = False) -> bool:
            """The instances bring in new terms, which may call for cheap instances in turn."""
            first, second = add(generals, eager), add(cheap)
            return first or second

        if add_and_follow([*own, *cheap]):
            yield
        if not task.depth and add([*own, *costly]):
            yield
        if not task.depth:
            formulas = [offer.formula for offer in self.offers if _speaks_of(offer.formula, pool)]
            equations = self.prover.equations.of(self.prover.rewrites, formulas)
            pool.add([self.prover.equations.normal(formula, equations)[0] for formula in formulas], 1)
            if add_and_follow(cheap, eager=True):
                yield


def _speaks_of(formula: Term, pool: Pool) -> bool:
    """Whether an instance bears on a term near the goal: an opaque one, or else a variable of the goal."""
    if is_scalar(formula):
        return not {key for key, _ in pulls(formula)}.isdisjoint(key for key, _ in pulls(pool.goal))
    summed = {key for atom in atoms(formula) if atom.op == "sum" and not atom.loose for key, _ in pulls(atom)}
    return any(pool.bonus.get(atom.plain) for atom in atoms(formula)) or any(
        isinstance(key, str) and key in summed for key, _ in pulls(pool.goal)
    )
