"""Gathering what a report shows from what the kernel has judged."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import cast

from ..kernel.logic.statement import Reference, constant_values, definitions_owed
from ..kernel.logic.theorem import Finding, Judgement
from ..kernel.printing import show
from ..kernel.terms import Claim, Term, conjuncts
from ..language.outline import Outline, walk
from ..search import Budget, prove
from . import results
from .confirming import model_of
from .lemmas import Part, Run, Shelf
from .points import BRIEF, candidate
from .results import Check, Gap, Section, Theorem, Verdict


def _positions(finding: Finding, run: Run) -> list[int]:
    """Where the assumptions and citations that a finding rests on stand among the lines."""
    return sorted(run.checker.ledger.hypotheses[hypothesis] for hypothesis in finding.hypotheses)


def _restates(index: int, judgement: Judgement, run: Run) -> bool:
    """Whether a conclusion says no more than a citation that it rests on, or one link of it."""
    goal, finding = run.checker.put(judgement.statement.lines[index].formula), judgement.findings[index]
    for position in _positions(finding, run):
        if judgement.findings[position].verdict == "cited":
            cited = run.checker.put(judgement.statement.lines[position].formula)
            parts = conjuncts(cited.args[1] if cited.op == "implies" else cited)
            if any(goal.plain is part.plain for part in (cited, *parts)):
                return True
            if len(finding.hypotheses) == 1 and prove(Claim((goal,), cited), Budget(BRIEF / 5)).verdict == "proved":
                return True
    return False


def in_sections(checks: Iterable[Check]) -> tuple[Section, ...]:
    headings, groups = [("", "")], [list[Check]()]
    for check in checks:
        if check.kind == "step":
            headings.append((check.label, check.method))
            groups.append([])
        else:
            groups[-1].append(check)
    return tuple(
        Section(*heading, tuple(group)) for heading, group in zip(headings, groups, strict=True) if heading[0] or group
    )


def emptied(check: Check, line: int) -> Check:
    """After the line at which the hypotheses contradict each other, a proof means nothing."""
    verdict = "vacuous" if check.verdict == "proved" and check.line >= line else check.verdict
    return replace(check, verdict=verdict, children=tuple(emptied(child, line) for child in check.children))


def of_a_lemma(check: Check) -> Check:
    """It is shown among the theorem's checks, but is none of the theorem's lines."""
    return replace(check, position=None, children=tuple(map(of_a_lemma, check.children)))


def _as_judged(check: Check, judgement: Judgement) -> Check:
    """The kernel withdraws a proof from the hypotheses if one of them mentions a constant that may be undefined."""
    check = replace(check, children=tuple(_as_judged(child, judgement) for child in check.children))
    if check.verdict != "proved" or check.position is None or judgement.findings[check.position].verdict == "proved":
        return check
    return replace(check, verdict="conditional", reason="it grants that the constants are defined")


def undefined_constants(judgement: Judgement, seconds: float) -> Iterator[str]:
    statement = judgement.statement
    for constant, claim in zip(statement.constants, definitions_owed(statement), strict=True):
        if constant.variable in judgement.undefined:
            point = candidate(claim, (), seconds) or {}
            where = ", ".join(f"{var.name} = {show(point[var])}" for var in constant.parameters if var in point)
            note = f"The constant {constant.variable.name} is not shown to be defined: that needs {show(claim.goal)}"
            yield f"{note}, which seems to fail at {where}." if where else f"{note}."


def _definitions(outline: Outline, formulas: Sequence[Term]) -> tuple[Term, ...]:
    """The equations of the `let` names that the formulas use, directly or not."""
    wanted, found = set[Term]().union(*(formula.free for formula in formulas)), []
    for item in reversed(outline.items):
        if item.kind == "let" and item.written and item.terms[0] in wanted:
            wanted |= item.terms[1].free
            found.append(item.written)
    return tuple(reversed(found))


def with_statement(theorem: Theorem, outline: Outline, judgement: Judgement, run: Run) -> Theorem:
    """Fill in what is stated, and which of it the conclusions rest on."""
    statement, findings = judgement.statement, judgement.findings
    facts = {}
    for item in walk(outline.items):
        if item.kind in ("assume", "cite", "conclude") and (line := statement.lines[item.index]):
            formula = line.formula if item.kind == "cite" and item.terms else item.written or line.formula
            facts[item.index] = results.Fact(formula, item.label, item.line, line.source)

    def of_kind(*kinds: str) -> dict[int, results.Fact]:
        return {index: fact for index, fact in facts.items() if statement.lines[index].kind in kinds}

    concluded = [findings[index] for index in of_kind("conclude")]
    conditions = [finding for line, finding in zip(statement.lines, findings, strict=True) if line.kind == "condition"]
    owed = (*concluded, *conditions, *judgement.definitions)
    all_proved = bool(concluded) and all(finding.verdict == "proved" for finding in owed)
    needed = set[int]().union(*(_positions(finding, run) for finding in concluded))
    for index in sorted(of_kind("cite"), reverse=True):
        needed.update(_positions(findings[index], run) if index in needed else ())
    values, absurd = constant_values(statement), judgement.contradiction
    return replace(
        theorem,
        variables=statement.variables,
        definitions=_definitions(outline, [fact.formula for fact in facts.values()]),
        assumptions=tuple(of_kind("assume").values()),
        conclusions=tuple(of_kind("conclude").values()),
        citations=tuple(of_kind("cite").values()),
        constants=tuple(
            results.Constant(var.name, formula or var, values[var], derived, outline.directions.get(var))  # type: ignore[arg-type]
            for var, formula, _, derived in statement.constants
        ),
        example=judgement.example and judgement.example.witness,
        model=model_of(judgement.example),
        survives=all_proved and theorem.verdict == "refuted",
        unused=tuple(fact for index, fact in of_kind("assume", "cite").items() if all_proved and index not in needed),
        contradiction=tuple(facts[index] for index in _positions(absurd, run)) if absurd else (),
    )


def with_trusted(theorem: Theorem, parts: Sequence[Part], others: Sequence[Part], shelf: Shelf) -> Theorem:
    """Fill in the lemmas that are taken on trust. One that is not of the library's base is a citation.

    `others` are reported beside the theorem, so their citations are listed too.
    """
    trusted = {r for part in parts for r in part.judgement.trusted}
    trusted |= {r for part in others for r in part.judgement.trusted if not r.base}
    for lemma in shelf.parts:
        if lemma.source and lemma.formula.plain not in shelf.library.lemmas:
            trusted.add(Reference(lemma.name, lemma.formula, lemma.source))
    references = sorted({(r.name, r.base): r for r in trusted}.values(), key=lambda reference: reference.name)
    lines = {lemma.name: lemma.line for lemma in shelf.parts if lemma.file == theorem.file}
    cited = [results.Fact(r.statement, r.name, lines.get(r.name, 0), r.source) for r in references if not r.base]
    base = tuple(results.Lemma(r.name, r.statement, r.source) for r in references if r.base)
    applied = {name for part in (*parts, *others) for check in results.walk(part.checks) for name in check.lemmas}
    known = {r.name: results.Lemma(r.name, r.statement, r.source) for r in shelf.library.lemmas.values()}
    known |= {x.name: results.Lemma(x.name, x.formula, x.source, x.prose) for x in shelf.parts}
    named = tuple(known[name] for name in sorted(applied & known.keys()))
    citations = (*theorem.citations, *cited)
    return replace(theorem, lemmas=base, named_lemmas=named, citations=citations, cites_lemmas=bool(cited))


def gap_result(outline: Outline, part: Part) -> Gap:
    lines = outline.statement.lines
    assumed = [results.Fact(i.written, i.label, i.line) for i in outline.items if i.kind == "assume" and i.written]
    cites = [item for item in walk(outline.items) if item.kind == "cite"]
    cited = [results.Fact(lines[i.index].formula, i.label, i.line, lines[i.index].source) for i in cites]
    checks = [_as_judged(check, part.judgement) for check in part.checks]
    if part.judgement.contradiction:
        checks = [emptied(check, 0) for check in checks]
    verdict = cast(Verdict, part.judgement.verdict)
    return Gap(
        outline.statement.title, outline.prose, outline.line, tuple(checks), tuple(assumed), verdict, tuple(cited)
    )


def judged_checks(run: Run, outline: Outline, part: Part) -> list[Check]:
    """The checks, with the conclusions that merely restate a citation marked."""
    places = {(item.line, item.link, item.written): item.index for item in outline.items if item.kind == "conclude"}

    def remarked(check: Check) -> Check:
        index = places.get((check.line, check.link, check.formula))
        if index is None or check.verdict != "proved" or not _restates(index, part.judgement, run):
            return check
        return replace(check, reason="restates a citation")

    return [remarked(_as_judged(check, part.judgement)) for check in part.checks]
