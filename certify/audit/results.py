"""What an audit yields: plain, picklable values that the reports display. Formulas are the kernel's terms."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from certify.kernel.terms import Term, conjuncts, variable

from .answers import Answer as Answer
from .answers import Best as Best
from .answers import Direction as Direction
from .answers import Lemma as Lemma
from .answers import Model as Model
from .answers import Point as Point
from .answers import Repair as Repair
from .answers import Verdict as Verdict

GAP_KINDS = ("fault", "left to the reader", "supplied")


@dataclass(frozen=True)
class Fact:
    """An assumption or a citation. Its line identifies it in `Check.uses`."""

    formula: Term
    label: str = ""
    line: int = 0
    source: str = ""  # of a citation


@dataclass(frozen=True)
class Constant:
    """A named constant of a proof."""

    name: str
    formula: Term  # in the other constants, which appear as variables
    value: Term  # with their numbers put in; declared parameters stay
    derived: bool = False  # found by certify, and not given in the file
    direction: Direction | None = None
    limit: Term | None = None  # beyond it, the steps as written are proved to fail
    line: int = 0  # of the check that determines it
    note: str = ""

    @property
    def variable(self) -> Term:
        return variable(self.name)


@dataclass(frozen=True)
class Slack:
    """The room in an inequality: it still holds with its larger side divided by `factor`."""

    factor: Term
    certified: bool = False  # the kernel proved this; otherwise it is a numerical estimate
    point: Point | None = None  # where the inequality is tightest
    gain: Term | None = None  # the factor by which closing the gap would improve the final constant


@dataclass(frozen=True)
class Check:
    """One line of a proof. Each link of a chain is a check, under the chain's label."""

    kind: str  # its keyword: have, conclude, cite, let, obtain, case, constant, ...
    line: int
    verdict: Verdict | None  # None for a line that owes nothing, such as `fix` or `take`
    formula: Term | None = None  # as written, with `let` names and constants as variables; `let t = u` is t = u
    label: str = ""
    link: int = 0  # its position in a chain; the links after the first continue the line above
    expanded: Term | None = None  # `formula` with definitions and constants put in, to be evaluated and plotted
    given: tuple[Term, ...] = ()  # the facts that it used, expanded likewise
    names: tuple[str, ...] = ()  # introduced by `obtain` or `fix`
    source: str = ""  # of a citation
    method: str = ""  # a short explanation of the proof
    reason: str = ""  # why it is unknown, or a remark such as "restates a citation"
    open_goal: str = ""
    witness: Point | None = None
    model: Model = ()
    under: tuple[Term, ...] = ()  # all that a counterexample to it must meet, expanded likewise
    uses: tuple[int, ...] = ()  # the lines of the assumptions and checks that it rests on directly
    lemmas: tuple[str, ...] = ()  # applied here
    repair: Repair | None = None
    slack: Slack | None = None
    children: tuple[Check, ...] = ()  # the block or the cases under it
    position: int | None = None  # among the lines of the kernel's statement


@dataclass(frozen=True)
class Section:
    """A `step` heading with its prose and lines. Lines before the first heading have an empty title."""

    title: str
    prose: str = ""
    checks: tuple[Check, ...] = ()


@dataclass(frozen=True)
class Gap:
    """A remark on the text that the file follows. It is no part of the theorem's proof."""

    title: str
    prose: str = ""
    line: int = 0
    checks: tuple[Check, ...] = ()  # the refutation of the text's claim, and the proof of its repair
    assumptions: tuple[Fact, ...] = ()  # its own
    verdict: Verdict = "proved"  # its refutations are confirmed and its other checks are proved
    citations: tuple[Fact, ...] = ()

    @property
    def kind(self) -> str:
        """What its title says it is: one of GAP_KINDS, or else "gap"."""
        opening = self.title.partition(":")[0].lower()
        return opening if ":" in self.title and opening in GAP_KINDS else "gap"


@dataclass(frozen=True)
class Theorem:
    """The audit of one proof file."""

    file: str
    title: str
    verdict: Verdict
    prose: str = ""
    variables: tuple[Term, ...] = ()
    definitions: tuple[Term, ...] = ()  # equations for the `let` names that the statement uses
    assumptions: tuple[Fact, ...] = ()
    conclusions: tuple[Fact, ...] = ()
    restrictions: tuple[Term, ...] = ()  # granted silently, because the assumptions must be defined
    example: Point | None = None  # meets the assumptions and citations; None if no such point was found
    constants: tuple[Constant, ...] = ()
    citations: tuple[Fact, ...] = ()  # all of them; `unused` tells which the conclusion does without
    lemmas: tuple[Lemma, ...] = ()  # the trusted base lemmas that it rests on
    sections: tuple[Section, ...] = ()
    named_lemmas: tuple[Lemma, ...] = ()  # those that its checks name, trusted or not
    model: Model = ()  # of the example
    cites_lemmas: bool = False  # then `example` meets only the assumptions and the `cite` lines
    survives: bool = False  # a check is refuted, and every conclusion is proved without it
    unused: tuple[Fact, ...] = ()
    contradiction: tuple[Fact, ...] = ()  # if vacuous
    gaps: tuple[Gap, ...] = ()
    bottleneck: int = 0  # the line of the check most worth improving
    notes: tuple[str, ...] = ()
    certificate: Any = None  # a JSON value
    seconds: float = 0.0

    @property
    def checks(self) -> list[Check]:
        """Every line that has a verdict, nested ones included, in the file's order."""
        lines = walk(check for section in self.sections for check in section.checks)
        return [check for check in lines if check.verdict]


class Audited(NamedTuple):
    theorem: Theorem  # for a file that cannot be read it is `invalid`, with the error as its note
    imports: tuple[Path, ...] = ()


def mattering(point: Point | None, goal: Term | None, facts: Iterable[Term]) -> Point | None:
    """The values of the goal's variables, and of those that the facts tie to them."""
    if point is None or goal is None or not goal.free:
        return point
    reached, ties = set(goal.free), [part.free for fact in facts for part in conjuncts(fact)]
    while more := {var for tie in ties if not reached.isdisjoint(tie) for var in tie} - reached:
        reached |= more
    names = {var.name.partition("#")[0] for var in reached}
    return {var: value for var, value in point.items() if var.name.partition("#")[0] in names}


def walk(checks: Iterable[Check]) -> Iterator[Check]:
    """Each check, followed by those nested under it."""
    for check in checks:
        yield check
        yield from walk(check.children)
