"""The minimax theorems, instantiated with a design's certified eigenvalues in the bounds that they state."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from pathlib import Path

from flint import fmpq

from certify.kernel.errors import Rejected, require
from certify.kernel.logic.statement import constant_values
from certify.kernel.scalar import check_witness
from certify.kernel.sorts import EXTENDED
from certify.kernel.terms import FALSE, Claim, Term, make, number, substitute, subterms
from certify.language.errors import InputError
from certify.language.modules import read_file
from certify.sparse.design import certify_design
from certify.sparse.matrix import read_matrix
from certify.sparse.questions import DesignQuestion, minimax_file
from certify.sparse.results import Design, Risk, StatedBounds

MAX_EXPONENT = 1000


def _exact(x: Decimal) -> Term:
    return number(fmpq(*x.as_integer_ratio()))


def _holds(formula: Term) -> bool:
    try:
        check_witness(Claim((formula,), FALSE), {})
    except Rejected:
        return False
    return True


def decimal_bound(term: Term, up: bool, digits: int = 6) -> Decimal:
    """The nearest decimal above or below a positive closed term, as far as the kernel can tell."""
    per_decade = 9 * 10 ** (digits - 1)

    def candidate(index: int) -> Decimal:
        decade, offset = divmod(index if up else -index, per_decade)
        return Decimal(per_decade // 9 + offset).scaleb(decade - digits + 1).normalize()

    def is_bound(index: int) -> bool:
        return _holds(make("le" if up else "ge", term, _exact(candidate(index))))

    indices = range(-MAX_EXPONENT * per_decade, MAX_EXPONENT * per_decade)
    index = indices.start + bisect_left(indices, True, key=is_bound)
    require(is_bound(index), "a constant has no numerical value")
    return candidate(index)


def _filled(term: Term, values: dict[str, Term]) -> Term:
    return substitute(term, {var: values[var.name] for var in term.free})


def stated_bounds(file: Path) -> StatedBounds:
    """Read from the conclusions of a theorem whose constants are all given. `certify all` proves the bundled ones."""
    statement = read_file(file).theorem.statement
    parts = subterms(*(line.formula for line in statement.lines if line.kind == "conclude"))
    risks = [part for part in parts if part.op in ("le", "ge") and part.args[0].sort == EXTENDED]
    bounds = {part.op: substitute(part.args[1], constant_values(statement)) for part in risks}
    return StatedBounds(file.name, bounds["ge"], bounds.get("le"))


def read_sigma(text: str) -> Decimal:
    try:
        if Decimal("1e-100") <= (sigma := Decimal(text)) <= Decimal("1e100") and len(text) <= 100:
            return sigma
    except InvalidOperation:
        pass
    raise InputError("sigma must be a decimal between 1e-100 and 1e100, such as 0.5")


def with_risk(design: Design, bounds: StatedBounds, sigma: str = "1", samples: int | None = None) -> Design:
    """Add the theorem's bounds, where it applies. `samples` is the n that goes with a covariance."""
    noise = read_sigma(sigma)
    if samples is not None and (samples < 1 or not design.covariance):
        raise InputError("the number of samples must be at least 1, and goes only with a covariance")
    if 2 * design.k > design.d:
        return design
    samples = samples if design.covariance else design.n
    values = {"sigma": _exact(noise), "k": number(design.k), "d": number(design.d), "n": number(samples or 1)}
    a0, A0 = _exact(design.kappa_minus.low), _exact(design.kappa_plus.high)
    values |= {"a0": a0, "A0": A0, "kappa_minus": a0, "kappa_plus": A0}
    lower = _filled(bounds.lower, values) if design.kappa_minus.low > 0 else None
    upper = None if bounds.upper is None else _filled(bounds.upper, values)
    low, high = decimal_bound(lower, False) if lower else Decimal(0), decimal_bound(upper, True) if upper else None
    return replace(design, risk=Risk(bounds.file, noise, samples, lower, upper, low, high))


def design_with_risk(question: DesignQuestion) -> Design:
    """The work of the command `design`. Raises InputError."""
    read_sigma(question.sigma)  # a slip in it should not wait for the search
    matrix = read_matrix(question.file, question.header, question.row_names)
    design = certify_design(matrix, question.k, question.covariance, seconds=question.seconds)
    return with_risk(design, stated_bounds(minimax_file(question.covariance)), question.sigma, question.samples)
