"""Running a proof file whose constants all have values, and gathering what the report shows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import cast

from ..kernel.certificate import theorem_certificate
from ..kernel.errors import Rejected, TooLarge, require
from ..kernel.logic.statement import Library, Reference, constant_values, definitions_owed
from ..kernel.logic.theorem import Finding, Judgement, Point, worst
from ..kernel.printing import show
from ..kernel.terms import BOOL, SCALARS, Claim, Sort, Term, conjuncts, subterms
from ..language import InputError
from ..language.modules import ProofFile, bundled_library
from ..language.outline import Item, Outline, walk
from ..search import Budget, prove
from . import results
from .confirming import model_of, verified
from .hypotheses import examine
from .lemmas import Part, Run, Shelf
from .options import Options
from .points import BRIEF, candidate, hidden_restrictions
from .results import Check, Gap, Section, Theorem, Verdict
from .shown import definitions_of, faithful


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


def _of_a_lemma(check: Check) -> Check:
    """It is shown among the theorem's checks, but is none of the theorem's lines."""
    return replace(check, position=None, children=tuple(map(_of_a_lemma, check.children)))


def _as_judged(check: Check, judgement: Judgement) -> Check:
    """The kernel withdraws a proof from the hypotheses if one of them mentions a constant that may be undefined."""
    check = replace(check, children=tuple(_as_judged(child, judgement) for child in check.children))
    if check.verdict != "proved" or check.position is None or judgement.findings[check.position].verdict == "proved":
        return check
    return replace(check, verdict="conditional", reason="it grants that the constants are defined")


def _undefined_constants(judgement: Judgement, seconds: float) -> Iterator[str]:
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


def _trusted(theorem: Theorem, parts: Sequence[Part], others: Sequence[Part], shelf: Shelf) -> Theorem:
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
    return replace(theorem, lemmas=base, citations=(*theorem.citations, *cited), cites_lemmas=bool(cited))


def _gap(outline: Outline, part: Part) -> Gap:
    lines = outline.statement.lines
    assumed = [results.Fact(i.written, i.label, i.line) for i in outline.items if i.kind == "assume" and i.written]
    cites = [item for item in walk(outline.items) if item.kind == "cite"]
    cited = [results.Fact(lines[i.index].formula, i.label, i.line, lines[i.index].source) for i in cites]
    checks = [_as_judged(check, part.judgement) for check in part.checks]
    if part.judgement.contradiction:
        checks = [_emptied(check, 0) for check in checks]
    verdict = cast(Verdict, part.judgement.verdict)
    return Gap(
        outline.statement.title, outline.prose, outline.line, tuple(checks), tuple(assumed), verdict, tuple(cited)
    )


def _run_gap(shelf: Shelf, file: str, gap: Outline, values: Mapping[Term, Term]) -> Part:
    run = Run(shelf, file, gap, with_values(gap, values).statement)
    hypotheses = run.checker.ledger.hypotheses
    # A counterexample meets the hypotheses that stand before it.
    met = [i for i, finding in enumerate(run.checker.ledger.findings) if finding.witness is not None]
    if max(hypotheses.values(), default=-1) <= max(met, default=-1) and not any(lemma.source for lemma in run.used):
        return run.judged()
    return run.judged(examine(run, [min(shelf.options.seconds, BRIEF)]))


def _remarked(run: Run, outline: Outline, part: Part) -> list[Check]:
    """The checks, with the conclusions that merely restate a citation marked."""
    places = {(item.line, item.link, item.written): item.index for item in outline.items if item.kind == "conclude"}

    def remarked(check: Check) -> Check:
        index = places.get((check.line, check.link, check.formula))
        if index is None or check.verdict != "proved" or not _restates(index, part.judgement, run):
            return check
        return replace(check, reason="restates a citation")

    return [remarked(_as_judged(check, part.judgement)) for check in part.checks]


def _refuse_late_hypotheses(run: Run, outline: Outline, file: str) -> None:
    """The report lists all the hypotheses above all the conclusions, so a counterexample must meet later ones too."""
    checker = run.checker
    for item in (item for item in outline.items if item.kind == "conclude"):
        point = checker.evidence[item.index]
        later = [i for i in walk(outline.items) if i.kind in ("assume", "cite") and i.index > item.index]
        if isinstance(point, Point) and later:
            try:
                checker.check_point(point, Claim(tuple(checker.ledger.hypotheses), checker.line(item).formula))
            except Rejected:
                message = f"this hypothesis comes after the conclusion on line {item.line}, which fails without it"
                raise InputError(message, file, later[0].line, fix="move it above that conclusion") from None


def _needs_library(proof: ProofFile) -> bool:
    if proof.exports.lemmas or proof.exports.symbols or proof.exports.sorts:
        return True
    statements = [outline.statement for outline in (proof.theorem, *proof.gaps)]
    terms = subterms(*(term for s in statements for term in (*s.variables, *(line.formula for line in s.lines))))
    return any(term.op == "symbol" or not _is_builtin(term.sort) for term in terms)


def _is_builtin(sort: Sort) -> bool:
    if sort.name == "->":
        return all(map(_is_builtin, sort.args))
    return sort in (*SCALARS, BOOL) or sort.name.startswith("'")


def _confirmed(theorem: Theorem, judgements: Sequence[Judgement], library: Library) -> Theorem:
    """The theorem, if the bytes of its certificate establish what was found. `judgements` begins with its own."""
    try:
        found, judgement = verified(theorem.certificate, library)
        require(found.verdict == worst([each.verdict for each in judgements]), f"it shows `{found.verdict}`")
        require(_verdicts(judgement) == _verdicts(judgements[0]), "it judges other lines")
    except Rejected as why:
        note = f"The kernel rejected the certificate of this audit, so nothing is reported: {why}"
        return Theorem(theorem.file, theorem.title, "unknown", notes=(note,))
    return theorem


def _verdicts(judgement: Judgement) -> list[tuple[Term, str]]:
    pairs = zip(judgement.statement.lines, judgement.findings, strict=True)
    return [(line.formula.plain, finding.verdict) for line, finding in pairs]


def _audit(proof: ProofFile, values: Mapping[Term, Term], options: Options) -> Theorem:
    shelf = Shelf(bundled_library() if _needs_library(proof) else Library(), options)
    own = [shelf.prove(lemma, search=True) for lemma in proof.lemmas]
    outline = faithful(with_values(proof.theorem, values))
    main = Run(shelf, proof.file, outline, outline.statement)
    _refuse_late_hypotheses(main, outline, proof.file)
    cited = [lemma for lemma in shelf.parts if lemma.source and lemma.formula.plain not in shelf.library.lemmas]
    efforts = [min(options.seconds, BRIEF), min(options.seconds, 4 * BRIEF)]
    part = main.judged(examine(main, efforts, cited))
    gap_outlines = [faithful(gap, definitions_of(outline)) for gap in proof.gaps]
    gaps = [_run_gap(shelf, proof.file, gap, values) for gap in gap_outlines]

    checks = _remarked(main, outline, part)
    verdicts = [each.judgement.verdict for each in (part, *gaps, *own)]
    verdicts += [check.verdict or "proved" for check in checks if check.kind == "instance"]
    title = outline.statement.title or Path(proof.file).stem
    theorem = Theorem(proof.file, title, cast(Verdict, worst(verdicts)), outline.prose)
    theorem = _statement(theorem, outline, part.judgement, main)
    if part.judgement.contradiction:
        checks = [_emptied(check, max((fact.line for fact in theorem.contradiction), default=0)) for check in checks]
    checks = sorted(
        [*checks, *(_of_a_lemma(check) for lemma in own for check in lemma.checks)], key=lambda check: check.line
    )
    assumed = [main.checker.put(line.formula) for line in outline.statement.lines if line.kind == "assume"]
    imported = {lemma: each.judgement.verdict for lemma, each in shelf.parts.items() if lemma not in proof.lemmas}
    failed = {lemma: verdict for lemma, verdict in imported.items() if verdict != "proved"}
    lemmas = [each.encoded for lemma, each in shelf.parts.items() if lemma not in failed]
    notes = [f"The lemma {l.name} ({Path(l.file).name}:{l.line}) is {v}." for l, v in failed.items()]
    notes += [note for each in (part, *gaps) for note in _undefined_constants(each.judgement, BRIEF)]
    theorem = replace(
        _trusted(theorem, [part] if outline.statement.lines else own, [*gaps, *own], shelf),
        restrictions=hidden_restrictions(assumed),
        sections=_sections(checks),
        gaps=tuple(map(_gap, gap_outlines, gaps)),
        notes=tuple(dict.fromkeys(notes)),
        certificate=theorem_certificate(part.encoded, lemmas, [gap.encoded for gap in gaps]),
    )
    if options.progress:
        options.progress((proof.file, 0, "certificate"))
    return _confirmed(theorem, [each.judgement for each in (part, *gaps, *own)], shelf.library)


def run(proof: ProofFile, values: Mapping[Term, Term] | None = None, options: Options | None = None) -> Theorem:
    """Audit a file. `values` gives each derived constant its value, and may override the others."""
    started = perf_counter()
    try:
        theorem = _audit(proof, values or {}, options or Options())
    except TooLarge as why:
        raise InputError(str(why), proof.file, fix="split the largest formula into steps") from None
    return replace(theorem, seconds=perf_counter() - started)
