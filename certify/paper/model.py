"""What reading a paper gives: displays, links, and for each link a goal with the facts in scope."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from certify.kernel.terms import Term

from .source.files import Place

__all__ = ["Display", "Edit", "Gap", "Link", "Place", "Premise", "Reading", "Unread"]


class Link(NamedTuple):
    """One relation sign with its two sides, in LaTeX whose macros are expanded."""

    number: int  # its position in `Paper.links`
    place: Place
    left: str
    relation: str
    right: str
    display: int  # its position in `Paper.displays`
    starts_chain: bool  # if not, `left` is the `right` of the link before
    given: str  # "definition", "hypothesis", "condition", "goal", "statement" and so on; "" if it is to be judged
    tentative: str  # why it may be no claim, so that it can be proved but must raise no alarm; or ""
    in_proof: bool


class Display(NamedTuple):
    place: Place
    latex: str  # between the opening and the closing of its environment
    environment: str  # "$" for a chain in the prose
    heading: str  # such as "Proof of Lemma descent"
    labels: tuple[str, ...]
    links: tuple[int, ...]


class Premise(NamedTuple):
    """A fact in scope. Ranks: 0 given or cited for this step, 1 just before it, 2 supposed, 3 earlier, 4 standing."""

    formula: Term
    place: Place
    why: str
    latex: str
    rank: int
    supplied: tuple[Term, ...] = ()  # what its own notation presumes


class Gap(NamedTuple):
    """A formula or a sentence about the link's symbols that gave no fact. Its rank is as a premise's."""

    place: Place
    text: str
    variables: frozenset[Term]
    rank: int


class Reading(NamedTuple):
    """A link as a claim: `supplied` and any of the `facts` imply the `goal`."""

    goal: Term
    facts: tuple[Premise, ...]  # the most relevant first
    supplied: tuple[Term, ...]  # what the notation presumes: dimensions, that means exist, that conditioning is such
    symbols: Mapping[Term, str]  # the LaTeX of each variable
    unknown: Mapping[Term, str]  # variables that stand for notation that was not understood, with a declaration to try
    gaps: tuple[Gap, ...]
    withheld: tuple[Premise, ...]  # the earlier links of the same chain: a slip in a shared side would prove itself
    from_start: Term | None  # the relation between the chain's first side and this link's right side
    doubts: tuple[str, ...]  # choices made in reading the link itself, each of which forbids an alarm
    notes: tuple[str, ...]  # how it was read, for the reader
    suggestions: tuple[str, ...] = ()  # declarations that may help, if the link stays open


class Unread(NamedTuple):
    reason: str
    declaration: str = ""  # what to write after `% certify:`, if that would help


class Edit(NamedTuple):
    """One small change to a link. `place` is that of the changed token, or of the macro that holds it."""

    kind: str  # number, exponent, sign, index, relation, factor or symbol
    place: Place
    old: str
    new: str
    left: str
    relation: str
    right: str
