"""Running a proof file whose constants all have values, and gathering what the report shows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import cast

from ..kernel.certificate import theorem_certificate
from ..kernel.errors import TooLarge
from ..kernel.logic import rules
from ..kernel.logic.statement import Library, constant_values
from ..kernel.logic.theorem import Finding, Judgement, Point, worst
from ..kernel.terms import FALSE, Claim, Term, conjuncts, number
from ..language import InputError
from ..language.modules import ProofFile, bundled_library
from ..language.outline import Hint, Item, Outline, walk
from ..search import Budget, prove
from ..search.logic import Context, Stuck
from . import results
from .checking import Options
from .lemmas import Part, Run, Shelf
from .points import BRIEF, candidate, hidden_restrictions
from .results import Check, Gap, Section, Theorem, Verdict

MANY_VARIABLES = 30  # past which the search for an example is slow, so that the plainest points are tried first


def with_values(outline: Outline, values: Mapping[Term, Term]) -> Outline:
    """The outline with these values for its constants. A value may mention earlier constants, and its parameters."""
    constants = tuple(c._replace(value=values.get(c.variable, c.value)) for c in outline.statement.constants)
    return outline._replace(statement=outline.statement._replace(constants=constants))


def with_formula(outline: Outline, index: int, formula: Term) -> Outline:
    """The outline with another formula for the line at `index`, which must be that of a check without a block."""

    def changed(items: Iterable[Item]) -> tuple[Item, ...]:
        return tuple(
            i._replace(written=formula if i.index == index else i.written, block=changed(i.block)) for i in items
        )

    lines = list(outline.statement.lines)
    lines[index] = lines[index]._replace(formula=formula)
    return outline._replace(statement=outline.statement._replace(lines=tuple(lines)), items=changed(outline.items))


def _contradiction(run: Run, seconds: float) -> rules.Fact | None:
    """Look for an example of the hypotheses, and failing that for a proof that there is none."""
    checker, context = run.checker, Context()
    claim = Claim(tuple(checker.ledger.hypotheses), FALSE)
    for hypothesis in claim.assumptions:
        context.assume(hypothesis)
    cited = [Hint(lemma.name, lemma) for lemma in run.used if lemma.source]
    if not checker.may_search(Item("example", 0)):
        return None
    for value in (0, 1) if len(claim.variables) > MANY_VARIABLES else ():
        point = Point(dict.fromkeys(run.statement.variables, number(value)))
        checker.example = checker.example or checker.confirmed(point, claim)
    for effort in dict.fromkeys([min(seconds, BRIEF), min(seconds, 4 * BRIEF)]):
        if not checker.example and (values := candidate(claim, run.statement.variables, effort)) is not None:
            checker.example = checker.confirmed(Point(values), claim)
        if checker.example and not cited:
            return None
        try:
            fact = checker.prover.prove(FALSE, context, cited, effort / 2)
        except Stuck:
            if checker.example:
                return None
            continue
        run.establish(fact)
        if fact.lemmas <= run.shelf.trust.keys():
            checker.example = None
            return fact
    return None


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


def _sections(checks: Iterable[Check]) -> tuple[Section, ...]:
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


def _emptied(check: Check, line: int) -> Check:
    """After the line at which the hypotheses contradict each other, a proof means nothing."""
    verdict = "vacuous" if check.verdict == "proved" and check.line >= line else check.verdict
    return replace(check, verdict=verdict, children=tuple(_emptied(child, line) for child in check.children))


def _definitions(outline: Outline, formulas: Sequence[Term]) -> tuple[Term, ...]:
    """The equations of the `let` names that the formulas use, directly or not."""
    wanted, found = set[Term]().union(*(formula.free for formula in formulas)), []
    for item in reversed(outline.items):
        if item.kind == "let" and item.written and item.terms[0] in wanted:
            wanted |= item.terms[1].free
            found.append(item.written)
    return tuple(reversed(found))


def _statement(theorem: Theorem, outline: Outline, judgement: Judgement, run: Run) -> Theorem:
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
    all_proved = bool(concluded) and all(finding.verdict == "proved" for finding in concluded)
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
        survives=all_proved and theorem.verdict == "refuted",
        unused=tuple(fact for index, fact in of_kind("assume", "cite").items() if all_proved and index not in needed),
        contradiction=tuple(facts[index] for index in _positions(absurd, run)) if absurd else (),
    )


def _trusted(theorem: Theorem, parts: Sequence[Part], others: Sequence[Part], shelf: Shelf) -> Theorem:
    """Fill in the lemmas that are taken on trust. One that is not of the library's base is a citation.

    `others` are reported beside the theorem, so their citations are listed too.
    """
    trusted = {r for part in parts for r in part.judgement.trusted}
    trusted |= {r for part in others for r in part.judgement.trusted if not r.base}
    references = sorted(trusted, key=lambda reference: reference.name)
    lines = {lemma.name: lemma.line for lemma in shelf.parts if lemma.file == theorem.file}
    cited = [results.Fact(r.statement, r.name, lines.get(r.name, 0), r.source) for r in references if not r.base]
    base = tuple(results.Lemma(r.name, r.statement, r.source) for r in references if r.base)
    return replace(theorem, lemmas=base, citations=(*theorem.citations, *cited))


def _gap(outline: Outline, part: Part) -> Gap:
    assumed = [results.Fact(i.written, i.label, i.line) for i in outline.items if i.kind == "assume" and i.written]
    return Gap(outline.statement.title, outline.prose, outline.line, part.checks, tuple(assumed))


def _remarked(run: Run, outline: Outline, part: Part) -> list[Check]:
    """The checks, with the conclusions that merely restate a citation marked."""
    places = {(item.line, item.link, item.written): item.index for item in outline.items if item.kind == "conclude"}

    def remarked(check: Check) -> Check:
        index = places.get((check.line, check.link, check.formula))
        if index is None or check.verdict != "proved" or not _restates(index, part.judgement, run):
            return check
        return replace(check, reason="restates a citation")

    return list(map(remarked, part.checks))


def _audit(proof: ProofFile, values: Mapping[Term, Term], options: Options) -> Theorem:
    uses_library = proof.exports.lemmas or proof.exports.symbols or proof.exports.sorts
    shelf = Shelf(bundled_library() if uses_library else Library(), options)
    own = [shelf.prove(lemma, search=True) for lemma in proof.lemmas]
    outline = with_values(proof.theorem, values)
    main = Run(shelf, proof.file, outline, outline.statement)
    part = main.judged(_contradiction(main, options.seconds))
    gaps = [Run(shelf, proof.file, gap, with_values(gap, values).statement).judged() for gap in proof.gaps]

    checks = _remarked(main, outline, part)
    verdicts = [each.judgement.verdict for each in (part, *gaps, *own)]
    verdicts += [check.verdict or "proved" for check in checks if check.kind == "instance"]
    title = outline.statement.title or Path(proof.file).stem
    theorem = Theorem(proof.file, title, cast(Verdict, worst(verdicts)), outline.prose)
    theorem = _statement(theorem, outline, part.judgement, main)
    if part.judgement.contradiction:
        checks = [_emptied(check, max((fact.line for fact in theorem.contradiction), default=0)) for check in checks]
    checks = sorted([*checks, *(check for lemma in own for check in lemma.checks)], key=lambda check: check.line)
    assumed = [main.checker.put(line.formula) for line in outline.statement.lines if line.kind == "assume"]
    imported = {lemma: each.judgement.verdict for lemma, each in shelf.parts.items() if lemma not in proof.lemmas}
    failed = {lemma: verdict for lemma, verdict in imported.items() if verdict != "proved"}
    lemmas = [each.encoded for lemma, each in shelf.parts.items() if lemma not in failed]
    return replace(
        _trusted(theorem, [part] if outline.statement.lines else own, [*gaps, *own], shelf),
        restrictions=hidden_restrictions(assumed),
        sections=_sections(checks),
        gaps=tuple(map(_gap, proof.gaps, gaps)),
        notes=tuple(f"The lemma {l.name} ({Path(l.file).name}:{l.line}) is {v}." for l, v in failed.items()),
        certificate=theorem_certificate(part.encoded, lemmas, [gap.encoded for gap in gaps]),
    )


def run(proof: ProofFile, values: Mapping[Term, Term] | None = None, options: Options | None = None) -> Theorem:
    """Audit a file. `values` gives each derived constant its value, and may override the others."""
    started = perf_counter()
    try:
        theorem = _audit(proof, values or {}, options or Options())
    except TooLarge as why:
        raise InputError(str(why), proof.file, fix="split the largest formula into steps") from None
    return replace(theorem, seconds=perf_counter() - started)
