"""The wording of an audited theorem and of its checks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import ROUND_FLOOR
from pathlib import PurePath

from certify.audit.results import Check, Constant, Fact, Gap, Theorem, mattering, walk
from certify.kernel.printing import show_sort
from certify.kernel.terms import make, variable
from certify.numeric.digits import decimal

from . import phrases
from .card import Card, Item, LemmaName, Phrase, Prose, Row, count, filled, joined, plain, row, sentence
from .subjects import Audit

FAULTS = ("refuted", "unknown", "conditional")
LEMMAS = "The base lemmas, which are taken on trust"
_GAP_LABELS = {
    "gap": "Gaps in the text",
    "fault": "Faults in the text",
    "left to the reader": "Left to the reader",
    "supplied": "Hypotheses supplied",
}
_NAMED = 3  # faults, in a summary


def name(fact: Check | Fact) -> str:
    return f"{fact.label} (line {fact.line})" if fact.label else f"line {fact.line}"


def file_name(theorem: Theorem) -> str:
    """Without the folders of an absolute path, which could name an anonymous referee."""
    path = PurePath(theorem.file)
    return path.name if path.is_absolute() else theorem.file


def title(theorem: Theorem) -> str:
    return Prose(theorem.title) if theorem.title else file_name(theorem)


def tally(verdicts: Iterable[str | None]) -> str:
    counts = Counter(verdicts)
    order = ("proved", "cited", "conditional", "unknown", "refuted", "vacuous", "invalid")
    return ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in order if counts[verdict])


def audit_headline(audit: Audit) -> str:
    checks = [check.verdict for theorem in audit.theorems for check in theorem.checks]
    text = f"{count(len(audit.theorems), 'theorem')}: {tally(t.verdict for t in audit.theorems) or 'none'}."
    text += f" {count(len(checks), 'check')}: {tally(checks)}." if checks else ""
    return text + (" A check of an instance failed." if audit.instances and not audit.instances.passed else "")


def _listed(checks: list[Check]) -> str:
    names = list(dict.fromkeys(map(name, checks)))
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED} more" if len(names) > _NAMED else "")


def headline(theorem: Theorem) -> str:
    checks = theorem.checks
    counted = f"{count(len(checks), 'check')}: {tally(check.verdict for check in checks)}." if checks else ""
    empty = [gap for gap in theorem.gaps if gap.verdict == "vacuous"]
    if theorem.verdict == "vacuous" and empty and not theorem.contradiction:
        return f"The assumptions of the gap at line {empty[0].line} contradict each other, so it says nothing."
    if theorem.verdict == "vacuous":
        return "The assumptions and citations contradict each other, so the statement says nothing."
    if refuted := [check for check in checks if check.verdict == "refuted"]:
        if any(check.kind == "conclude" for check in refuted):
            given = " for the constants below" if theorem.constants else ""
            fate = f"The conclusion fails{given} at a point where all the earlier facts hold."
        elif theorem.survives:
            alone = all(check.verdict == "proved" for check in checks if check.kind == "conclude")
            fate = f"The theorem survives: its conclusion is proved {'without this' if alone else 'after a repair'}."
        else:
            fate = "The conclusion is not proved as the steps stand."
        return f"Does not follow: {_listed(refuted)}. {fate} {counted}"
    in_gaps = walk(check for gap in theorem.gaps for check in gap.checks)
    if undecided := [check for check in (*checks, *in_gaps) if check.verdict == "unknown"]:
        return f"Not decided: {_listed(undecided)}. {counted}"
    if theorem.verdict != "proved":
        return f"Not proved. {counted}".strip() if theorem.verdict == "unknown" else counted
    if not checks:
        return counted
    proved = "The conclusion is" if theorem.conclusions else "The steps are"
    granted = ", granting what is cited" if theorem.citations else ""
    return f"{proved} proved for all values that meet the assumptions{granted}. {counted}"


def _packed(items: Iterable[Item]) -> tuple[Item, ...]:
    """Items in a row that have the same aside, or none, share a line while it stays short."""
    lines: list[Item] = []
    for item in items:
        longer = (*lines[-1].phrase, ",  ", *item.phrase) if lines and lines[-1].aside == item.aside else ()
        if longer and len(plain(longer)) < 72:
            lines[-1] = Item(longer, item.aside)
        else:
            lines.append(item)
    return tuple(lines)


def _facts(label: str, facts: Iterable[Fact]) -> Row:
    items = (Item((f.formula,), joined(((text,) for text in (f.label, f.source) if text), ": ")) for f in facts)
    return Row(label, _packed(items), detail=True)


def _constant(constant: Constant) -> Item:
    phrase: Phrase = (make("eq", constant.variable, constant.formula),)
    if constant.value.plain is not constant.formula.plain:
        phrase += (" = ", constant.value)
    remarks: list[Phrase] = [("derived",)] if constant.derived else []
    if constant.limit is constant.value:
        remarks.append(("best for these steps",))
    elif constant.limit is not None:
        side = {"minimize": "below", "maximize": "above", None: "beyond"}[constant.direction]
        remarks.append((f"these steps fail {side} ", constant.limit))
    if constant.note:
        remarks.append((constant.note,))
    return Item((*phrase, *phrases.approximation(constant.value)), joined(remarks, "; "))


def trust(theorem: Theorem) -> str:
    """What the theorem takes on trust besides the kernel, counted."""
    counts = ((len(theorem.citations), "citation"), (len(theorem.lemmas), "base lemma"))
    return " and ".join(count(n, noun) for n, noun in counts if n)


def _trust_rows(theorem: Theorem) -> list[Row]:
    joint = "," if theorem.citations and theorem.lemmas else " and"
    cited = "only its gaps cite anything" if any(gap.citations for gap in theorem.gaps) else "nothing is cited"
    summary = f"The kernel{joint} {trust(theorem)}." if trust(theorem) else f"The kernel alone: {cited}."
    names = joined((LemmaName(lemma.name),) for lemma in theorem.lemmas)
    return [row("Trusted", (summary,)), row("Base lemmas", names, detail=True)]


def lemma_rows(audit: Audit) -> list[Row]:
    """Each base lemma that some theorem rests on, stated once."""
    lemmas = {lemma.name: lemma for theorem in audit.theorems for lemma in theorem.lemmas}
    return [Row(x.name, (Item((x.statement,), (x.source,)),)) for _, x in sorted(lemmas.items()) if x.statement]


def _example_row(theorem: Theorem) -> Row:
    if theorem.verdict == "vacuous" or not (theorem.assumptions or theorem.citations):
        return row("Example")
    if theorem.cites_lemmas:
        return row(
            "Caution", ("The citations are not shown satisfiable: no example can show that a cited lemma holds.",)
        )
    if theorem.example is None:
        return row("Caution", (phrases.NOT_MET,))
    hypotheses = "assumptions and citations" if theorem.citations else "assumptions"
    at: Phrase = (" at ", *phrases.point(theorem.example, theorem.model)) if theorem.example or theorem.model else ()
    return row("Example", (f"The {hypotheses} hold", *at), detail=True)


def _advice_rows(theorem: Theorem) -> list[Row]:
    unused = [(f"{name(fact)}: ", fact.formula) for fact in theorem.unused]
    weakest = [check for check in theorem.checks if check.line == theorem.bottleneck and check.slack]
    return [
        row("Unused", *unused, detail=True),
        row("Most to gain", *[(f"{name(c)}: ", *slack_phrase(c)) for c in weakest[:1]], detail=True),
        row("Note", *[(sentence(note),) for note in theorem.notes]),
    ]


def theorem_card(theorem: Theorem, findings: bool = True) -> Card:
    """`findings` suits a document, where the steps are far down."""
    rows = filled(
        _facts("Contradiction", theorem.contradiction),
        row("For all", phrases.declarations(theorem.variables), detail=True),
        row("Where", *[(definition,) for definition in theorem.definitions], detail=True),
        _facts("Assuming", theorem.assumptions),
        phrases.restrictions_row(theorem.restrictions)._replace(detail=True),
        _facts("Citing", theorem.citations),
        _facts("Conclusion", theorem.conclusions),
        Row("Constants", _packed(map(_constant, theorem.constants))),
        *_trust_rows(theorem),
        _example_row(theorem),
        *(_finding_rows(theorem) if findings else ()),
        *_advice_rows(theorem),
        *_gap_summary(theorem.gaps),
    )
    names = (*theorem.variables, *(constant.variable for constant in theorem.constants))
    is_random = any("'outcome" in show_sort(var.sort) for var in theorem.variables)  # its law is the reader's
    assumed = tuple(fact.formula for fact in theorem.assumptions) if is_random else None
    return Card(
        theorem.verdict,
        title(theorem),
        (headline(theorem),),
        rows,
        file=file_name(theorem),
        names=names,
        assumed=assumed,
    )


def slack_phrase(check: Check) -> Phrase:
    if (slack := check.slack) is None:
        return ()
    factor = decimal(slack.factor, 4, ROUND_FLOOR)
    basis = "proved" if slack.certified else "a numerical estimate"
    phrase: Phrase = ("room for a factor of ", factor or slack.factor, f" ({basis})")
    if factor == "1":
        phrase = ("no room found for a better factor",)
    goal = check.expanded
    if point := {var: value for var, value in (slack.point or {}).items() if goal is None or var in goal.free}:
        phrase += (", tightest at ", *phrases.point(point))
    if slack.gain is not None and (gain := decimal(slack.gain, 4, ROUND_FLOOR)) != "1":
        phrase += ("; worth a factor of ", gain or slack.gain, " in the final constant")
    return phrase


def statement(check: Check) -> Phrase:
    if check.verdict is None and check.kind in ("take", "step"):
        return (Prose(check.method),) if check.kind == "step" else (check.method,)
    if check.kind == "induction":
        return (f"on {check.names[0]}",)
    introduced = joined((variable(name),) for name in check.names)
    return joined(filter(None, (introduced, (check.formula,) if check.formula else ())), " with ")


def remarks(check: Check, faults: dict[int, Check]) -> tuple[Row, ...]:
    """What there is to say of a check. `faults` holds the theorem's unproved checks, by line."""
    granted = [faults[line] for line in check.uses if line in faults] if check.verdict == "conditional" else []
    explained = check.method and check.verdict not in (None, "refuted")
    reason = phrases.open_rows(check.reason, check.open_goal)
    return filled(
        row("Source", (check.source,) if check.source else (), detail=True),
        row("Proof", (check.method,) if explained else (), detail=True),
        row("Lemmas", joined((LemmaName(name),) for name in check.lemmas), detail=True),
        row("Granting", (_listed(granted),) if granted else ()),
        *(reason if check.verdict == "unknown" else [reason[0]._replace(label="Note")]),
        *phrases.witness_rows(
            check.expanded or check.formula, mattering(check.witness, check.expanded, check.under), check.model
        ),
        *phrases.repair_rows(check.repair, carried=check.kind != "conclude"),
        row("Slack", slack_phrase(check)),
    )


def faults_of(theorem: Theorem) -> dict[int, Check]:
    return {check.line: check for check in theorem.checks if check.verdict in FAULTS}


def _finding_rows(theorem: Theorem) -> Iterator[Row]:
    """The first few checks that stand between the file and a proof."""
    checks = [check for verdict in ("refuted", "unknown") for check in theorem.checks if check.verdict == verdict]
    for check in checks[:_NAMED]:
        label = "Does not follow" if check.verdict == "refuted" else "Not decided"
        yield Row(label, (Item(statement(check), (name(check),), check.line),))
        yield from (row for row in remarks(check, {}) if row.label in ("Witness", "Repair", "Reason"))


def gap_heading(gap: Gap) -> str:
    return f"Gap in the text: {gap.title}" if gap.kind == "gap" else gap.title


def _gap_summary(gaps: Sequence[Gap]) -> Iterator[Row]:
    """Faults are kept apart from what a text merely leaves out."""
    for kind, label in _GAP_LABELS.items():
        titles = {
            gap.line: gap.title if kind == "gap" else gap.title.partition(":")[2] for gap in gaps if gap.kind == kind
        }
        yield Row(
            label, tuple(Item((Prose(title.strip()),), (f"line {line}",), line) for line, title in titles.items())
        )


def gap_prose(gap: Gap) -> tuple[str, tuple[Row, ...]]:
    """The prose, and apart from it the repair with which it may end."""
    prose, _, repair = gap.prose.partition("Repair:")
    item = Item((Prose(" ".join(repair.split())),), ("in the file's words",))
    return prose, (Row("Repair", (item,)),) if repair.strip() else ()


def gap_tally(theorem: Theorem) -> str:
    kinds = Counter(gap.kind for gap in theorem.gaps)
    return "".join(f" {label}:\xa0{kinds[kind]}." for kind, label in _GAP_LABELS.items() if kinds[kind])


def gap_rows(gap: Gap) -> tuple[Row, ...]:
    """A gap's checks hold under its own assumptions, and not under the theorem's."""
    return filled(_facts("Assuming", gap.assumptions), _facts("Citing", gap.citations))


def digest(theorem: Theorem) -> Phrase:
    """One line for a table of contents: the constants of the conclusion, and what is trusted."""
    stated = {var.name for fact in theorem.conclusions for var in fact.formula.free}
    constants = [c for c in theorem.constants if c.name in stated and theorem.verdict == "proved"]
    values = joined((c.variable, *(phrases.approximation(c.value) or (" = ", c.value))) for c in constants)
    trusted = f"Trusts {trust(theorem)}." if trust(theorem) else "Cites nothing."
    return (
        *values,
        ". " if values else "",
        "The conclusion survives. " if theorem.survives else "",
        trusted + gap_tally(theorem),
    )
