"""Running a proof file whose constants all have values."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import cast

from ..kernel.certificate import theorem_certificate
from ..kernel.errors import Rejected, TooLarge, require
from ..kernel.logic.statement import Library
from ..kernel.logic.theorem import Judgement, Point, worst
from ..kernel.terms import BOOL, SCALARS, Claim, Sort, Term, subterms
from ..language import InputError
from ..language.modules import ProofFile, bundled_library
from ..language.outline import Item, Outline, walk
from . import abbreviating, gathering
from .confirming import verified
from .hypotheses import examine
from .lemmas import Part, Run, Shelf
from .options import Options
from .points import BRIEF, hidden_restrictions
from .results import Theorem, Verdict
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


def _run_gap(shelf: Shelf, file: str, gap: Outline, values: Mapping[Term, Term]) -> Part:
    run = Run(shelf, file, gap, with_values(gap, values).statement)
    hypotheses = run.checker.ledger.hypotheses
    # A counterexample meets the hypotheses that stand before it.
    met = [i for i, finding in enumerate(run.checker.ledger.findings) if finding.witness is not None]
    if max(hypotheses.values(), default=-1) <= max(met, default=-1) and not any(lemma.source for lemma in run.used):
        return run.judged()
    return run.judged(examine(run, [min(shelf.options.seconds, BRIEF)]))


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

    checks = gathering.judged_checks(main, outline, part)
    verdicts = [each.judgement.verdict for each in (part, *gaps, *own)]
    verdicts += [check.verdict or "proved" for check in checks if check.kind == "instance"]
    title = outline.statement.title or Path(proof.file).stem
    theorem = Theorem(proof.file, title, cast(Verdict, worst(verdicts)), outline.prose)
    theorem = gathering.with_statement(theorem, outline, part.judgement, main)
    if part.judgement.contradiction:
        checks = [
            gathering.emptied(check, max((fact.line for fact in theorem.contradiction), default=0)) for check in checks
        ]
    checks = sorted(
        [*checks, *(gathering.of_a_lemma(check) for lemma in own for check in lemma.checks)],
        key=lambda check: check.line,
    )
    assumed = [main.checker.put(line.formula) for line in outline.statement.lines if line.kind == "assume"]
    imported = {lemma: each.judgement.verdict for lemma, each in shelf.parts.items() if lemma not in proof.lemmas}
    failed = {lemma: verdict for lemma, verdict in imported.items() if verdict != "proved"}
    lemmas = [each.encoded for lemma, each in shelf.parts.items() if lemma not in failed]
    notes = [f"The lemma {l.name} ({Path(l.file).name}:{l.line}) is {v}." for l, v in failed.items()]
    notes += [note for each in (part, *gaps) for note in gathering.undefined_constants(each.judgement, BRIEF)]
    stated = frozenset[Term]().union(*(equation.free for equation in theorem.definitions))
    abbreviations = abbreviating.encoded(
        {name: value for name, value in definitions_of(outline).items() if name in stated}
    )
    theorem = replace(
        gathering.with_trusted(theorem, [part] if outline.statement.lines else own, [*gaps, *own], shelf),
        restrictions=hidden_restrictions(assumed),
        sections=gathering.in_sections(checks),
        gaps=tuple(map(gathering.gap_result, gap_outlines, gaps)),
        notes=tuple(dict.fromkeys(notes)),
        certificate=theorem_certificate(part.encoded, lemmas, [gap.encoded for gap in gaps]) | abbreviations,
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
