"""The wording of packings, designs and the simulation. None of them is a proof for all d and k."""

from __future__ import annotations

import math
from itertools import groupby

from certify.kernel.terms import Term, variable
from certify.sparse.results import CountCheck, Design, Extreme, Instances, Packing, Ratio, Risk, Simulation, TailCheck

from .card import Card, Item, Phrase, Row, Table, count, filled, joined, row, sentence

MAX_WORDS = 50  # listed; the JSON has them all


def _formula(text: str) -> Term:
    from certify.language import parse_formula  # which the answer to a single claim should not wait for

    return parse_formula(text, {name: variable(name) for name in ("c1", "d", "k", "u", "M", "N", "tail")})


def packing_card(packing: Packing) -> Card:
    size, shown = len(packing.words), packing.words[:MAX_WORDS]
    headline = f"{count(size, 'word')}. "
    headline += "No packing has more." if packing.optimal else f"The largest packing has {size:,} to {packing.upper:,}."
    some = "all the words" if packing.z3_words == size else f"{packing.z3_words:,} of the words"
    z3 = f", and by z3 for {some}" if packing.z3_words else ""
    rest = [(f"and {size - len(shown):,} more, which --json lists",)] if size > len(shown) else []
    rows = filled(
        row("Found by", (packing.method,)),
        Row("Upper bound", (Item((f"{packing.upper:,}",), (packing.upper_method,)),)),
        row("Checked", (f"Weights and distances: exactly by the kernel{z3}.",)),
        row("Note", *[(sentence(note),) for note in packing.notes]),
        row("Words", *[(" ".join(map(str, word)),) for word in shown], *rest),
    )
    title = f"Packing of length {packing.d} and weight {packing.k}, at distance {packing.distance}"
    return Card("checked", title, (headline,), rows)


def _extreme(label: str, in_words: str, extreme: Extreme, design: Design) -> Row:
    columns = ", ".join(design.columns[column] for column in extreme.support)
    width = "" if extreme.tight else "; wider than six digits"
    enclosure = Item((f"[{extreme.low:f}, {extreme.high:f}]",), (extreme.method + width,))
    return Row(
        label,
        (enclosure, Item((f"{'Attained' if extreme.tight else 'Most extreme found'} on {columns}",))),
        typeset_label=in_words,
    )


def _risk(risk: Risk) -> str:
    subject = "the minimax prediction risk" if risk.samples else "n times the minimax prediction risk"
    if risk.lower is None:
        upper = f" For this design {subject} is at most {risk.high:f}." if risk.high is not None else ""
        return f"The lower bound is empty.{upper}"
    if risk.high is None:
        return f"For this design {subject} is at least {risk.low:f}."
    return f"For this design {subject} lies between {risk.low:f} and {risk.high:f}."


def _dependence(design: Design) -> Phrase:
    terms = [f"{'-' if c < 0 else '+'} {abs(c)}*[{design.columns[column]}]" for column, c in design.dependence]
    return (" ".join(terms).removeprefix("+ ") + " = 0",) if terms else ()


def design_card(design: Design) -> Card:
    shape = f"a covariance of {design.d} variables" if design.covariance else f"n = {design.n}, d = {design.d}"
    risk, bounds = design.risk, []
    if risk:
        formulas = (("lower", risk.lower, risk.low), ("upper", risk.upper, risk.high))
        bounds = [
            Item((term, f" ≈ {value:f}"), (f"{side} bound, as {risk.file} states it",))
            for side, term, value in formulas
            if term
        ]
    noise = f", sigma = {risk.sigma:f}" if risk else ""
    rows = filled(
        row("Design", (f"{shape}, k = {design.k}{noise}; eigenvalues at sparsity {design.sparsity}",)),
        _extreme("kappa_minus", r"Least, $\kappa_-$", design.kappa_minus, design),
        _extreme("kappa_plus", r"Greatest, $\kappa_+$", design.kappa_plus, design),
        row("Dependent", _dependence(design)),
        Row("Risk", tuple(bounds)),
        row("Note", *[(sentence(note),) for note in design.notes]),
    )
    return Card("checked", f"Restricted eigenvalues of {design.name}", (_risk(risk),) if risk else (), rows)


def timing_row(design: Design) -> Row:
    return row("Time", (f"{design.search_seconds:.3f} s to find, {design.check_seconds:.3f} s to certify",))


def _packings_card(packings: tuple[Packing, ...]) -> Card:
    def cells(p: Packing) -> tuple[Phrase, ...]:
        needed = "" if p.c1 is None else f"{float(p.c1) * p.k * math.log(p.d / p.k):.3f}"
        numbers = (p.d, p.k, p.distance, len(p.words), p.upper, f"{math.log(len(p.words)):.3f}", needed)
        return (*((str(number),) for number in numbers), ("" if p.c1 is None else "yes" if p.large_enough else "NO",))

    short = [p for p in packings if not p.large_enough]
    headline = f"{count(len(packings), 'packing')}, with weights and distances checked exactly by the kernel."
    headline += f" z3 checked {sum(p.z3_words == len(p.words) for p in packings)} of them again."
    headline += f" In {sum(p.bites for p in packings)} of them the distance excludes some words."
    constants = joined((variable("c1"), f" = {c1:f}") for c1 in dict.fromkeys(p.c1 for p in packings) if c1 is not None)
    outcome = f"fails for {len(short)} of them" if short else "holds for each"
    size: Phrase = (_formula("log(M) >= c1*k*log(d/k)"), f" {outcome}, with ", *constants, ".") if constants else ()
    header = ("d", "k", "distance", "words M", "at most", "log M", "c₁ k log(d/k)", "holds")
    table = Table(header, tuple(map(cells, packings)))
    return Card("failed" if short else "checked", "Packings", (headline,), filled(row("Size", size)), table)


def _simulation_card(simulation: Simulation) -> Card:
    headline = f"Evidence, not proof: {count(simulation.trials, 'trial')} with seed {simulation.seed}."
    items = [
        Item((f"{e.title}. {sentence(e.summary)}",), () if e.passed else ("beyond the bound by more than chance",))
        for e in simulation.experiments
    ]
    return Card(
        "evidence" if simulation.passed else "failed", "Simulation", (headline,), (Row("Results", tuple(items)),)
    )


def _at_most(ratio: Ratio) -> Phrase:
    return (f"{ratio.high:.4g}",)


def _tails_card(tails: tuple[TailCheck, ...]) -> Card:
    failed, closest = sum(not check.holds for check in tails), max(tails, key=lambda check: check.ratio.high)
    outcome = f"is not confirmed at {failed}" if failed else "holds at each"
    headline = (
        f"mpmath encloses the exact tail, a finite sum, at {count(len(tails), 'point')} with k up to "
        f"{max(check.k for check in tails):,}. The bound {outcome}."
    )
    meaning = ", where tail is the chance that a chi-square with 2k degrees of freedom exceeds 2k + 2 sqrt(2ku) + 2u."
    rows = filled(
        row("Bound", (_formula("tail <= exp(-u)"), meaning)),
        row(
            "Closest",
            (
                "The tail is at most ",
                *_at_most(closest.ratio),
                f" of its bound, at k = {closest.k:,}, u = {closest.u}.",
            ),
        ),
    )
    levels = list(dict.fromkeys(check.u for check in tails))
    lines = [((f"{k:,}",), *(_at_most(check.ratio) for check in checks)) for k, checks in groupby(tails, lambda c: c.k)]
    table = Table(("k", *(f"tail/bound, u = {u}" for u in levels)), tuple(lines))
    return Card(
        "failed" if failed else "checked", "The Laurent-Massart bound, against the exact tail", (headline,), rows, table
    )


def _counts_card(counts: tuple[CountCheck, ...]) -> Card:
    failed, closest = sum(not check.holds for check in counts), max(counts, key=lambda check: check.supports.high)
    headline = (
        f"The counts are exact, and mpmath encloses their bounds, at {count(len(counts), 'point')} with k up to "
        f"{max(check.k for check in counts):,} and d up to {max(check.d for check in counts):,}. "
        f"The bounds {f'are not confirmed at {failed}' if failed else 'hold at each'}."
    )
    bounds = _formula("binomial(d, 2*k) <= N <= (e*d/(2*k))^(2*k) <= exp(2*k*log(e*d/k))")
    place = f" of the first bound, at d = {closest.d:,}, k = {closest.k:,}."
    rows = filled(
        row("Bounds", (bounds, ", where N counts the supports of size at most 2k.")),
        row("Closest", ("N is at most ", *_at_most(closest.supports), place)),
    )
    lines = [((f"{c.d:,}",), (f"{c.k:,}",), *map(_at_most, (c.single, c.supports, c.exponential))) for c in counts]
    table = Table(("d", "k", "binomial/first bound", "N/first bound", "N/second bound"), tuple(lines))
    return Card(
        "failed" if failed else "checked", "The binomial bounds, against the exact counts", (headline,), rows, table
    )


_TOOLS = Card(
    "note",
    "What sympy, mpmath and z3 did",
    ("Every verdict on a theorem is the kernel's. These libraries propose, or check a second time.",),
    (
        row("sympy", ("It solved the steps for the derived constants. The kernel then proved them at those values.",)),
        row(
            "mpmath",
            ("It enclosed the tails and the bounds on the counts above. Each ratio there is rounded up.",),
            ("In the kernel it repeats numerical enclosures, and a disagreement with Arb rejects the proof.",),
        ),
        row("z3", ("It checked the packings' weights and distances again, in its theory of bit-vectors.",)),
    ),
)

SCOPE = "These are checks of particular instances. They prove nothing for all d and k."


def instance_cards(instances: Instances) -> list[Card]:
    cards = [_packings_card(instances.packings)]
    if instances.tails and instances.counts:
        cards += [_tails_card(instances.tails), _counts_card(instances.counts)]
    return [*cards, design_card(instances.design), _simulation_card(instances.simulation), _TOOLS]
