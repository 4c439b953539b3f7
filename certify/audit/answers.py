"""What the audit of one claim yields. It is apart from a theorem's results so that a single claim starts sooner."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from certify.kernel.terms import Claim, Term

Verdict = Literal["proved", "refuted", "unknown", "cited", "conditional", "vacuous", "invalid"]
Direction = Literal["minimize", "maximize"]
Point = dict[Term, Term]  # a closed term for each variable
Model = tuple[tuple[str, str], ...]  # the rest of a point: vectors, functions and laws, each with its value as text


@dataclass(frozen=True)
class Lemma:
    """A trusted lemma of the library."""

    name: str
    statement: Term | None = None
    source: str = ""  # if it is taken on trust
    prose: str = ""


@dataclass(frozen=True)
class Repair:
    """A proved replacement for a refuted check, and what then becomes of the conclusion."""

    formula: Term
    change: str = ""  # such as "5 becomes 5.153"
    condition: Term | None = None  # a side condition under which `formula` is proved
    outcome: Literal["survives", "changed", "lost", "unknown"] = "unknown"
    conclusion: Term | None = None  # what is proved instead, if the outcome is "changed"
    constants: tuple[tuple[str, Term], ...] = ()  # those that have other values in the repaired proof
    certificate: Any = None  # of the repaired proof, if that had to be audited


@dataclass(frozen=True)
class Answer:
    """The verdict on a single claim."""

    claim: Claim
    verdict: Verdict
    method: str = ""
    reason: str = ""
    open_goal: str = ""
    witness: Point | None = None
    example: Point | None = None  # meets the assumptions
    restrictions: tuple[Term, ...] = ()
    repair: Repair | None = None
    certificate: Any = None  # a JSON value
    seconds: float = 0.0
    lemmas: tuple[Lemma, ...] = ()  # the trusted base lemmas that it rests on
    model: Model = ()  # of the witness, or else of the example
    supplied: tuple[Term, ...] = ()  # the assumptions that the reader added to the user's
    inferred: tuple[str, ...] = ()  # the names whose sorts were taken from their use
    exists: tuple[Term, ...] = ()  # what the assumptions say exists: a mean, an integral, a gradient
    constants: tuple[tuple[str, Term], ...] = ()  # the values that the evidence gives to the goal's bound variables
    hypotheses: tuple[Term, ...] = ()  # all the assumptions, if an order has moved some into the goal
    family: tuple[tuple[str, Term], ...] = ()  # along which a false order fails, as the one variable of its terms grows


@dataclass(frozen=True)
class Best:
    """The best constant in a claim. The verdict is `refuted` only if it is proved that no constant works."""

    constant: Term
    claim: Claim
    direction: Direction
    verdict: Verdict
    value: Term | None = None  # the claim is proved for it
    limit: Term | None = None  # the claim is proved to fail for every constant beyond it
    point: Point | None = None  # where the claim is tight, or nearly
    family: Point | None = None  # if no constant works: a counterexample for each, as terms in the constant
    method: str = ""
    reason: str = ""
    certificate: Any = None  # a JSON value
    seconds: float = 0.0
    undefined: bool = False  # the claim is undefined somewhere, and `reason` says where
    model: Model = ()  # the rest of `point`
    lemmas: tuple[Lemma, ...] = ()  # the trusted base lemmas that it rests on
    exists: tuple[Term, ...] = ()  # what the assumptions say exists

    @property
    def exact(self) -> bool:
        return self.value is not None and self.value is self.limit
