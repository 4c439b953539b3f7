"""Judging a whole theorem: each line's verdict, what it rests on, and whether the hypotheses can be met."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..errors import OutOfWork, Rejected, require, tentatively
from ..models import Model, Unfolding, check_model
from ..scalar import check_witness, defined, evident_proof
from ..terms import FALSE, SCALARS, TRUE, Claim, Term, conjuncts, fits, make, substitute
from .functions import instance, reduced
from .rules import Fact, assume, leaf
from .statement import (
    Library,
    Line,
    Reference,
    Statement,
    check_statement,
    constant_values,
    definitions_owed,
    require_readable,
)

Trust = Mapping[Term, frozenset[Reference]]  # each established lemma, with the trusted ones that it rests on
Prover = Callable[[Claim], Fact | None]  # untrusted: it may prove the goal from the assumptions as hypotheses


class Point(NamedTuple):
    """Values for variables, with proofs of whatever about them cannot be decided by evaluation."""

    values: dict[Term, Term]
    facts: tuple[Fact, ...] = ()
    model: Model | None = None  # for the variables that have no closed value


class Development(NamedTuple):
    """A statement with a proof, a counterexample or nothing for each line."""

    statement: Statement
    evidence: tuple[Fact | Point | None, ...]
    example: Point | None = None  # meets the hypotheses
    contradiction: Fact | None = None  # derives `false` from them
    definitions: tuple[Fact | None, ...] = ()  # proofs of `definitions_owed`, where those are not evident


class Finding(NamedTuple):
    verdict: str  # assumed, cited, proved, conditional, refuted or unknown
    hypotheses: frozenset[Term] = frozenset()  # the assumptions and citations that it rests on
    lemmas: frozenset[Reference] = frozenset()
    witness: dict[Term, Term] | None = None
    model: Model | None = None


class Judgement(NamedTuple):
    statement: Statement
    verdict: str
    findings: tuple[Finding, ...]
    example: Finding | None = None
    contradiction: Finding | None = None
    definitions: tuple[Finding, ...] = ()  # for each constant, on the claim that its value is defined

    @property
    def undefined(self) -> list[Term]:
        """The constants whose values are not shown to be defined."""
        pairs = zip(self.statement.constants, self.definitions, strict=False)
        return [constant.variable for constant, finding in pairs if finding.verdict != "proved"]

    @property
    def trusted(self) -> set[Reference]:
        """The lemmas taken on trust anywhere in it, the example and the contradiction included."""
        findings = (*self.findings, *self.definitions, self.example, self.contradiction)
        return {reference for finding in findings if finding for reference in finding.lemmas}


def at_values(line: Line, values: Mapping[Term, Term]) -> Line:
    """The line with the constants' values put in."""
    if not values:
        return line
    local = tuple(substitute(hypothesis, values) for hypothesis in line.local)
    return line._replace(formula=substitute(line.formula, values), local=local)


def owed(line: Line) -> Term:
    """What a line must prove. A citation owes only that it is defined."""
    return defined(line.formula) if line.kind == "cite" else line.formula


def obligations(values: Mapping[Term, Term], holding: Sequence[Term]) -> list[Term]:
    """Closed formulas which, if they hold, show that the values are defined and that `holding` holds at them."""
    needed = [defined(value) for value in values.values()]
    for formula in holding:
        # Applying a function, the formula's own or a value, can hide an undefined argument.
        if reduced(formula) is not formula or any(var.sort.name == "->" for var in formula.free):
            needed.append(instance(defined(formula), values))
        needed.append(instance(formula, values))
    return [formula for formula in needed if formula is not TRUE]


def obligations_in(model: Model, values: Mapping[Term, Term], claim: Claim) -> list[Term]:
    """Closed formulas about numbers which, if they hold, show that the claim fails in the model."""
    check_model(model, values)
    unfolding = Unfolding(model, values)
    holding = [make("and", defined(formula), formula) for formula in (*claim.assumptions, claim.goal)]
    unfolded = [unfolding.value(formula) for formula in (*holding[:-1], make("not", holding[-1]))]
    return [part for formula in (*unfolded, *unfolding.provisos) for part in conjuncts(formula) if part is not TRUE]


def check_point(point: Point, claim: Claim, trust: Trust) -> Finding:
    """At the point, every assumption of the claim holds and its goal does not."""
    values = point.values
    for var, value in values.items():
        require(var.op == "var" and fits(value.sort, var.sort), "a value is of the wrong sort")
        require(not value.free and not value.loose, "a value is not closed")
    require(len({var.name for var in values}) == len(values), "two variables of a point have one name")
    require(point.model is not None or set(claim.variables) <= values.keys(), "a variable has no value")
    lemmas = frozenset().union(*(fact.lemmas for fact in point.facts))
    require(not any(fact.hypotheses or fact.granted for fact in point.facts), "a point rests on a hypothesis")
    require(lemmas <= trust.keys(), "a point rests on a lemma that is not established")
    proved = {fact.formula.plain for fact in point.facts}
    if point.model:
        rest = tuple(f for f in obligations_in(point.model, values, claim) if f.plain not in proved)
        check_witness(Claim(rest, FALSE), {})
    elif not point.facts and all(var.sort in SCALARS for var in claim.variables):
        check_witness(claim, {var: values[var] for var in claim.variables})
    else:
        goal = instance(claim.goal, values)
        rest = tuple(f for f in obligations(values, claim.assumptions) if f.plain not in proved)
        failures = [goal, instance(defined(claim.goal), values)]
        shown_to_fail = any(make("not", formula).plain in proved for formula in failures)
        check_witness(Claim(rest, FALSE if shown_to_fail else goal), {})
    trusted = frozenset().union(*(trust[lemma] for lemma in lemmas))
    return Finding("refuted", lemmas=trusted, witness=values, model=point.model)


class Ledger:
    """The lines of a statement, judged in order, so that none can rest on a later one."""

    def __init__(self, statement: Statement, trust: Trust) -> None:
        self.trust, self.variables = trust, frozenset(statement.variables)
        self.findings: list[Finding] = []
        self.hypotheses: dict[Term, int] = {}  # each with the position of its line
        self.in_force: set[Term] = set()  # the same, as a set: a long proof compares with it at every line
        self.unproved: dict[Claim, None] = {}

    def to_refute(self, line: Line) -> Claim:
        """The line under every earlier fact that bears on it. The proved ones follow from the hypotheses."""
        local = {hypothesis.plain for hypothesis in line.local}
        names = self.variables.union(line.formula.free, *(hypothesis.free for hypothesis in local))
        granted = [c.goal for c in self.unproved if local.issuperset(c.assumptions) and c.goal.free <= names]
        return Claim((*self.hypotheses, *line.local, *granted), owed(line))

    def rests_on(self, fact: Fact, goal: Term, local: Sequence[Term] = ()) -> Finding:
        require(fact.formula.plain is goal.plain, "the proof is of another formula")
        used = fact.hypotheses - {hypothesis.plain for hypothesis in local} if local else fact.hypotheses
        require(used <= self.in_force, "the proof rests on something that is not an earlier hypothesis")
        require(fact.granted <= self.unproved.keys(), "the proof grants something that is not an earlier check")
        lemmas = frozenset().union(*(self.trust.get(lemma, ()) for lemma in fact.lemmas))
        verdict = "conditional" if fact.granted or not fact.lemmas <= self.trust.keys() else "proved"
        return Finding(verdict, used, lemmas)

    def enter(self, line: Line, evidence: Fact | Point | None) -> Finding:
        if line.kind == "assume":
            finding = Finding("assumed")
        elif isinstance(evidence, Point):
            finding = check_point(evidence, self.to_refute(line), self.trust)
        elif evidence is not None:
            finding = self.rests_on(evidence, owed(line), line.local)
        else:
            finding = Finding("proved" if owed(line) is TRUE else "unknown")
        if line.kind == "cite" and finding.verdict == "proved":
            finding = finding._replace(verdict="cited")
        if finding.verdict in ("assumed", "cited"):
            self.hypotheses.setdefault(line.formula.plain, len(self.findings))
            self.in_force.add(line.formula.plain)
        elif finding.verdict != "proved" and line.kind != "refute":
            self.unproved[Claim(tuple(hypothesis.plain for hypothesis in line.local), line.formula.plain)] = None
        self.findings.append(finding)
        return finding


def worst(verdicts: Sequence[str]) -> str:
    """The verdict on a whole, from those on its parts."""
    for verdict in ("vacuous", "refuted"):
        if verdict in verdicts:
            return verdict
    return "proved" if set(verdicts) <= {"assumed", "cited", "proved"} else "unknown"


def _at_a_glance(claim: Claim) -> Fact | None:
    """A proof that takes no step."""
    with suppress(OutOfWork), tentatively():
        return leaf([assume(formula) for formula in claim.assumptions], claim.goal, evident_proof(claim))
    return None


def _is_evident(claim: Claim) -> bool:
    """Whether the goal holds by evaluation, or follows at a glance."""
    if not claim.goal.free:
        with tentatively():
            check_witness(Claim((claim.goal,), FALSE), {})
            return True
    return _at_a_glance(claim) is not None


def with_definitions(development: Development, prover: Prover) -> Development:
    """The development with the prover's proof that a constant is defined, wherever one is needed and missing."""
    claims = definitions_owed(development.statement)
    facts = list(development.definitions or [None] * len(claims))
    for position, claim in enumerate(claims):
        if facts[position] is None and not _is_evident(claim):
            facts[position] = prover(claim)
    return development._replace(definitions=tuple(facts) if any(facts) else ())


def _definition(claim: Claim, fact: Fact | None, trust: Trust) -> Finding:
    if fact is None:
        return Finding("proved" if _is_evident(claim) else "unknown")
    require(fact.formula.plain is claim.goal.plain, "the proof that a constant is defined is of another formula")
    allowed = {hypothesis.plain for hypothesis in claim.assumptions}
    require(fact.hypotheses <= allowed and not fact.granted, "a constant is shown defined from what mentions it")
    require(fact.lemmas <= trust.keys(), "a constant is shown defined from a lemma that is not established")
    return Finding("proved", lemmas=frozenset().union(*(trust[lemma] for lemma in fact.lemmas)))


def _absurdity(development: Development, ledger: Ledger) -> Finding | None:
    """That the hypotheses contradict each other: by the proof given, by a line that proves `false`, or at a glance."""
    for line, finding in zip(development.statement.lines, ledger.findings, strict=True):
        if line.formula is FALSE and not line.local and finding.verdict == "proved":
            return finding
    fact = development.contradiction
    if fact is None and ledger.hypotheses and development.example is None:
        fact = _at_a_glance(Claim(tuple(ledger.hypotheses), FALSE))
    if fact is None:
        return None
    finding = ledger.rests_on(fact, FALSE)
    require(finding.verdict == "proved", "the contradiction rests on a check that is not proved")
    return finding


def judge(development: Development, trust: Trust, library: Library) -> Judgement:
    """If the verdict is `proved`, each conclusion holds wherever the hypotheses do, given the lemmas that it names."""
    statement, evidence, example = development.statement, development.evidence, development.example
    check_statement(statement, library)
    require(len(evidence) == len(statement.lines), "the lines and their evidence differ in number")
    for point in (*evidence, example):
        if isinstance(point, Point):
            in_model = point.model.terms if point.model else []
            require_readable([*point.values, *point.values.values(), *in_model], library)
    claims = definitions_owed(statement)
    facts = development.definitions or [None] * len(claims)
    require(len(facts) == len(claims), "the constants and the proofs that they are defined differ in number")
    definitions = tuple(_definition(claim, fact, trust) for claim, fact in zip(claims, facts, strict=True))
    verdicts = [finding.verdict for finding in definitions]
    all_defined = worst(verdicts) == "proved"

    values, ledger, findings = constant_values(statement), Ledger(statement, trust), []
    for position, (line, proof) in enumerate(zip(statement.lines, evidence, strict=True), 1):
        try:
            finding = ledger.enter(at_values(line, values), proof)
        except Rejected as why:
            raise type(why)(f"check {line.label or position} of {statement.title!r}: {why}") from why
        if finding.verdict == "proved" and finding.hypotheses and not all_defined:
            finding = finding._replace(verdict="conditional")  # a hypothesis may have granted what is owed
        findings.append(finding)
        if line.kind == "refute":
            verdicts.append("proved" if finding.verdict == "refuted" else "unknown")
        else:
            verdicts.append(finding.verdict)
    met = example and check_point(example, Claim(tuple(ledger.hypotheses), FALSE), trust)
    absurd = _absurdity(development, ledger)
    return Judgement(statement, "vacuous" if absurd else worst(verdicts), tuple(findings), met, absurd, definitions)
