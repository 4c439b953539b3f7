"""Certificates: writing them, and checking one from anywhere. docs/kernel.md describes the format."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from .describing import describe as describe
from .describing import with_positive_parts
from .errors import Rejected, TooLarge, require
from .logic import rules
from .logic.encoding import Decoder, Encoder, decode_development, row, typed
from .logic.statement import Library, Line, Reference, Statement, check_statement, constant_values
from .logic.theorem import Development, Judgement, Point, Prover, at_values, judge, with_definitions, worst
from .printing import is_name, show
from .scalar import Step, decode_proof, encode_proof
from .terms import Claim, Term

FORMAT = 1
MAX_CHARACTERS = 100_000_000


class Expected(NamedTuple):
    """What a proof file states. `lemma` finds, by name, the last line of a lemma that it has or imports."""

    theorem: Statement
    gaps: Sequence[Statement]
    own_lemmas: Sequence[Statement]
    lemma: Callable[[str], Line | None]


class Verified(NamedTuple):
    kind: str  # claim, theorem, packing or design
    verdict: str
    statement: tuple[str, ...]  # the kernel's printing, a line each
    citations: tuple[str, ...] = ()  # taken on trust by this certificate's author
    lemmas: tuple[str, ...] = ()  # the names of the bundled library's base lemmas that it rests on
    judgement: Judgement | None = None
    gaps: tuple[Judgement, ...] = ()
    own_lemmas: tuple[Judgement, ...] = ()  # those that the certificate proves or cites


def certificate_text(payload: Mapping[str, Any]) -> str:
    """A certificate's file. Equal payloads give equal bytes."""
    return json.dumps({"format": FORMAT, **payload}, separators=(",", ":"), ensure_ascii=False) + "\n"


def claim_certificate(
    claim: Claim, proof: Step | None = None, used: Sequence[int] = (), witness: Mapping[Term, Term] | None = None
) -> dict[str, Any]:
    """For a claim with a proof from the assumptions at the positions `used`, or else with a witness."""
    out = Encoder()
    stated = {"format": FORMAT, "kind": "claim", "assume": out.terms(claim.assumptions), "claim": out.term(claim.goal)}
    if proof is None:
        return stated | {"witness": out.values(witness or {}), "terms": out.term_rows}
    return stated | {"used": list(used), "terms": out.term_rows, "proof": encode_proof(proof)}


def theorem_certificate(theorem: Any, lemmas: Sequence[Any] = (), gaps: Sequence[Any] = ()) -> dict[str, Any]:
    """From encoded developments. A lemma comes after those that it uses, and the library's base is left out."""
    return {"format": FORMAT, "kind": "theorem", "theorem": theorem, "gaps": list(gaps), "lemmas": list(lemmas)}


def base_trust(library: Library) -> dict[Term, frozenset[Reference]]:
    return {statement: frozenset([reference]) for statement, reference in library.lemmas.items()}


def _as_citation(lemma: Judgement) -> Reference | None:
    last = at_values(lemma.statement.lines[-1], constant_values(lemma.statement))
    return Reference(lemma.statement.title, last.formula, last.source) if last.kind == "cite" else None


def establish(lemma: Judgement, trust: dict[Term, frozenset[Reference]]) -> None:
    """Add a lemma to those that may be used, if it is proved from no hypothesis or is a citation."""
    *steps, last = lemma.statement.lines
    require(last.kind in ("conclude", "cite") and all(step.kind == "have" for step in steps), "this is not a lemma")
    formula, finding = at_values(last, constant_values(lemma.statement)).formula, lemma.findings[-1]
    require(not formula.free, "a lemma cannot have a free variable")
    require(is_name(lemma.statement.title), "a lemma's name is not a name")
    if lemma.verdict == "proved":
        cited = _as_citation(lemma)
        trust.setdefault(formula.plain, finding.lemmas | {cited} if cited else finding.lemmas)


@lru_cache(maxsize=512)
def replayed(text: str) -> Development:
    """Certificates repeat the proofs of the lemmas that they share, and the same text need be checked only once."""
    return decode_development(json.loads(text))


def _decode_claim(payload: Mapping[str, Any]) -> Development:
    table = Decoder(payload["terms"], [])
    claim = Claim(table.terms(payload["assume"]), table.term(payload["claim"]))
    lines = (*(Line("assume", formula) for formula in claim.assumptions), Line("conclude", claim.goal))
    evidence: rules.Fact | Point
    require(("witness" in payload) != ("proof" in payload), "a claim's certificate holds either a proof or a witness")
    if "witness" in payload:
        evidence = Point(table.values(payload["witness"]))
    else:
        premises = [rules.assume(row(claim.assumptions, index)) for index in typed(payload["used"], list)]
        evidence = rules.leaf(premises, claim.goal, decode_proof(payload["proof"]))
    return Development(Statement("", tuple(claim.variables), (), lines), (*(None for _ in lines[1:]), evidence))


def _line_content(line: Line) -> tuple[Any, ...]:
    return line.kind, line.formula.plain, [hypothesis.plain for hypothesis in line.local], line.source


def _content(statement: Statement) -> tuple[Any, ...]:
    """All but titles, labels, the names of bound variables and the values of derived constants."""
    constants = [(v, None if derived else value and value.plain, on) for v, value, on, derived in statement.constants]
    return statement.variables, constants, [*map(_line_content, statement.lines)]


def _compare(theorem: Statement, gaps: Sequence[Statement], lemmas: Sequence[Statement], expected: Expected) -> None:
    wanted, found = _content(expected.theorem), _content(theorem)
    for what, first, second in zip(("variables", "constants", "hypotheses or checks"), wanted, found, strict=True):
        require(first == second, f"the certificate is for another statement: the {what} differ")
    require([*map(_content, gaps)] == [*map(_content, expected.gaps)], "the certificate records other gaps")
    contents = {lemma.title: _content(lemma) for lemma in lemmas}
    for lemma in lemmas:
        stated, last = expected.lemma(lemma.title), lemma.lines[-1]
        same = stated and _line_content(stated) == _line_content(last)
        require(same and not lemma.constants, f"the file has no such lemma as {lemma.title!r}")
    for lemma in expected.own_lemmas:
        require(contents.get(lemma.title) == _content(lemma), f"the certificate lacks the file's lemma {lemma.title!r}")


def _citations(part: Judgement) -> list[str]:
    lines = [line for line in part.statement.lines if line.kind == "cite"]
    return [f"{show(with_positive_parts(line.formula))} ({line.source})" for line in lines]


def _cited_lemma(reference: Reference) -> str:
    return f"{reference.name}: {show(with_positive_parts(reference.statement))} ({reference.source})"


def _described(part: Judgement) -> list[str]:
    supposes = any(line.kind in ("assume", "cite") for line in part.statement.lines)
    if supposes and not part.example and not part.contradiction:
        return [*describe(part), "# the hypotheses are not shown to be satisfiable"]
    return describe(part)


def _headed(word: str, part: Judgement) -> list[str]:
    untitled = part._replace(statement=part.statement._replace(title=""))
    lines = _described(untitled) if word == "gap" else describe(untitled)
    return [f"{word} {part.statement.title}", *(f"  {text}" for text in lines)]


def _verify_theorem(
    payload: Mapping[str, Any], library: Library, against: Expected | None, prover: Prover | None
) -> Verified:
    trust = base_trust(library)

    def judged(development: Development) -> Judgement:
        check_statement(development.statement, library)
        return judge(with_definitions(development, prover) if prover else development, trust, library)

    lemmas, trusted = [], set()
    for encoded in typed(payload["lemmas"], list):
        lemmas.append(judged(replayed(json.dumps(encoded))))
        establish(lemmas[-1], trust)
    theorem = judged(decode_development(payload["theorem"]))
    gaps = [judged(decode_development(encoded)) for encoded in typed(payload["gaps"], list)]
    if against:
        _compare(theorem.statement, [gap.statement for gap in gaps], [lemma.statement for lemma in lemmas], against)

    # A lemma is shown if it is cited, if it is not proved, or if lemmas are all that the certificate states.
    shown = []
    for lemma in lemmas:
        if cited := _as_citation(lemma):
            trusted.add(cited)
        if cited or lemma.verdict != "proved" or not theorem.statement.lines:
            shown.append(lemma)
    text = _described(theorem)
    if trusted and theorem.example:
        text.append("# the cited lemmas below are not checked at that point")
    for word, parts in (("lemma", shown), ("gap", gaps)):
        text += [entry for part in parts for entry in _headed(word, part)]
    trusted |= {reference for part in (theorem, *gaps, *shown) for reference in part.trusted}
    citations = [citation for part in (theorem, *gaps) for citation in _citations(part)]
    citations += sorted(_cited_lemma(reference) for reference in trusted if not reference.base)
    base = sorted(reference.name for reference in trusted if reference.base)
    verdict = worst([part.verdict for part in (theorem, *gaps, *lemmas)])
    return Verified("theorem", verdict, tuple(text), tuple(citations), tuple(base), theorem, (*gaps,), (*lemmas,))


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Readers of JSON differ on which of two equal keys counts, so such a file would state two things."""
    found = dict(pairs)
    require(len(found) == len(pairs), "the certificate is malformed: it gives a key twice")
    return found


def _verify(text: str, library: Callable[[], Library], against: Expected | None, prover: Prover | None) -> Verified:
    payload = typed(json.loads(text, object_pairs_hook=_without_duplicates), dict)
    require(type(payload.get("format")) is int, "this is not a certificate: it has no format number")
    require(payload["format"] == FORMAT, f"the certificate has format {payload['format']}, and this is format {FORMAT}")
    kind = payload["kind"]
    if kind == "theorem":
        return _verify_theorem(payload, library(), against, prover)
    require(against is None, "the certificate is not for a proof file")
    if kind == "claim":
        judgement = judge(_decode_claim(payload), {}, Library())
        return Verified(kind, judgement.verdict, tuple(describe(judgement)), judgement=judgement)
    require(kind in ("packing", "design"), "the certificate is of no known kind")
    from .finite import check_design, check_packing

    return Verified(kind, "proved", tuple((check_packing if kind == "packing" else check_design)(payload)))


def verify(
    text: str, library: Callable[[], Library] = Library, against: Expected | None = None, prover: Prover | None = None
) -> Verified:
    """Check a certificate, or raise Rejected. `library` gives the trusted base, and `against` what must be stated.

    `prover` is asked only to show that a constant is defined, if that is neither evident nor in the certificate.
    """
    if len(text) > MAX_CHARACTERS:
        raise TooLarge(f"a certificate may have at most {MAX_CHARACTERS:,} characters")
    try:
        return _verify(text, library, against, prover)
    except RecursionError:
        raise TooLarge("the certificate nests too deeply") from None
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as why:
        raise Rejected(f"the certificate is malformed: {type(why).__name__}: {str(why)[:200]}") from why
