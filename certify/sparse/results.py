"""What the instance checks yield: plain, picklable values that the reports display."""

from __future__ import annotations

from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from certify.kernel.terms import Term


@dataclass(frozen=True)
class Packing:
    """Words of weight k and length d at pairwise Hamming distance at least `distance`, checked by the kernel."""

    d: int
    k: int
    distance: int
    words: tuple[tuple[int, ...], ...] = field(repr=False)  # the positions of each word's ones, from 0
    upper: int  # no such packing has more words
    method: str  # how the words were found
    upper_method: str
    z3_words: int  # z3 verified this many of the words: all of them, unless there are very many
    certificate: dict[str, Any] = field(repr=False)
    c1: Decimal | None = None  # the constant tried in log M >= c1*k*log(d/k), rounded up
    large_enough: bool = True  # the kernel accepted that inequality, or there is no c1
    notes: tuple[str, ...] = ()
    seconds: float = 0.0

    @property
    def optimal(self) -> bool:
        return len(self.words) == self.upper

    @property
    def bites(self) -> bool:
        """Whether the distance excludes anything: distinct words of one weight are always 2 apart."""
        return self.distance > 2


@dataclass(frozen=True)
class Extreme:
    """A restricted eigenvalue, which the kernel has shown to lie in [low, high]."""

    low: Decimal
    high: Decimal
    support: tuple[int, ...]  # columns, from 0, on which a vector reaches into the enclosure
    method: str  # how the other supports were covered

    @property
    def tight(self) -> bool:
        """Whether the enclosure gives six digits."""
        return self.high - self.low <= abs(self.high) / 10**6


@dataclass(frozen=True)
class StatedBounds:
    """What a minimax theorem concludes of the risk, in its own variables, with its constants put in."""

    file: str
    lower: Term
    upper: Term | None = None


@dataclass(frozen=True)
class Risk:
    """A theorem instantiated for one design: the minimax prediction risk lies in [low, high]."""

    file: str
    sigma: Decimal
    samples: int | None  # n; None if it was not given for a covariance, and then the bounds are on n times the risk
    lower: Term | None  # a closed formula; None if the lower bound is empty
    upper: Term | None  # None if the theorem has no upper bound
    low: Decimal  # `lower` rounded down, or 0
    high: Decimal | None  # `upper` rounded up


@dataclass(frozen=True)
class Design:
    """The restricted eigenvalues of X'X/n, or of a covariance matrix, at sparsity min(2k, d)."""

    name: str
    covariance: bool
    n: int  # rows of the matrix
    d: int
    k: int
    sparsity: int
    columns: tuple[str, ...]  # a name for each column: from the header, or "column 1", ...
    kappa_minus: Extreme
    kappa_plus: Extreme
    dependence: tuple[tuple[int, int], ...]  # if kappa_minus is 0: (column, coefficient) pairs that sum to 0
    certificate: dict[str, Any] = field(repr=False)
    risk: Risk | None = None
    notes: tuple[str, ...] = ()  # whole sentences that the user must see
    search_seconds: float = 0.0
    check_seconds: float = 0.0


@dataclass(frozen=True)
class Series:
    """A curve: a proved bound, or simulated values with their standard errors."""

    label: str
    kind: Literal["bound", "simulated"]
    x: tuple[float, ...]
    y: tuple[float, ...]
    error: tuple[float, ...] = ()


@dataclass(frozen=True)
class Experiment:
    """One plot, and whether its simulated values respect its bounds to within sampling error."""

    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    passed: bool
    summary: str  # one sentence with the figures
    log_y: bool = False  # then every y is positive


@dataclass(frozen=True)
class Simulation:
    """Evidence, not proof."""

    seed: int
    trials: int
    experiments: tuple[Experiment, ...]

    @property
    def passed(self) -> bool:
        return all(experiment.passed for experiment in self.experiments)


class Ratio(NamedTuple):
    """An exact value divided by its bound lies between these."""

    low: Decimal
    high: Decimal


class TailCheck(NamedTuple):
    """The chi-square tail with 2k degrees of freedom beyond 2k + 2*sqrt(2ku) + 2u, against exp(-u)."""

    k: int
    u: Fraction
    ratio: Ratio

    @property
    def holds(self) -> bool:
        return self.ratio.high <= 1


class CountCheck(NamedTuple):
    """N is the number of subsets of 1..d with at most 2k points."""

    d: int
    k: int
    single: Ratio  # binomial(d, 2k) against (ed/(2k))^(2k)
    supports: Ratio  # N against the same
    exponential: Ratio  # N against exp(2k*log(ed/k))

    @property
    def holds(self) -> bool:
        return max(self.single.high, self.supports.high, self.exponential.high) <= 1


@dataclass(frozen=True)
class Instances:
    """What `all` adds to the proofs. These are checks of instances, and prove nothing for all d and k."""

    packings: tuple[Packing, ...]
    design: Design
    simulation: Simulation
    tails: tuple[TailCheck, ...] = ()
    counts: tuple[CountCheck, ...] = ()

    @property
    def passed(self) -> bool:
        enclosed = all(check.holds for check in self.tails) and all(check.holds for check in self.counts)
        return enclosed and self.simulation.passed and all(packing.large_enough for packing in self.packings)

    @property
    def certificates(self) -> dict[str, dict[str, Any]]:
        """The certificates' payloads, by a stem for their files' names."""
        packings = {f"packing-{p.d}-{p.k}": p.certificate for p in self.packings}
        return packings | {"design": self.design.certificate}
