"""A packing of k-sparse binary words, verified by z3 and by the kernel, with a certified bound on the largest."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal
from time import perf_counter

from certify.kernel.errors import require
from certify.kernel.finite.packing import MAX_BITS, MAX_LENGTH, check_packing, reaches_rate
from certify.language.errors import InputError
from certify.sparse.bounds import least_bound
from certify.sparse.codes import find_code
from certify.sparse.results import Packing
from certify.sparse.smt import affordable, z3_verifies
from certify.sparse.words import Shape
from certify.sparse.work import Work

MAX_WORDS = 100_000


def find_packing(
    d: int, k: int, distance: int | None = None, seconds: float = 10.0, max_words: int = MAX_WORDS
) -> Packing:
    """The default distance is the proofs' k/2. `seconds` scales the search's budget of work."""
    began = perf_counter()
    if not 1 <= k <= d <= MAX_LENGTH:
        raise InputError(f"a packing needs 1 <= K <= D <= {MAX_LENGTH}, but D is {d} and K is {k}")
    distance = (k + 1) // 2 if distance is None else distance
    if distance < 1 or max_words < 1:
        raise InputError(f"the {'distance' if distance < 1 else 'number of words'} must be at least 1")
    shape, most = Shape(d, k, (distance + 1) // 2), min(max_words, MAX_BITS // max(d, 64))
    work = Work(seconds)
    bound = least_bound(*shape)
    masks, method = find_code(shape, min(bound.size, most), work)
    words = sorted([p for p in range(d) if mask >> p & 1] for mask in masks)
    certificate = {"kind": "packing", "d": d, "k": k, "distance": distance, "upper": bound.size}
    certificate |= {"bound": bound.proof, "words": words}
    check_packing(certificate)
    sample = words[: affordable(d, k, distance)]
    opinion, notes = z3_verifies(sample, d, k, distance), []
    require(opinion is not False, "z3 rejects a packing that the kernel accepts")
    if len(words) == most < bound.size:
        notes.append(f"The search stopped at its limit of {most} words; larger packings may exist.")
    if opinion is None:
        sample = []
        notes.append("The kernel checked all the words, and z3 gave no answer.")
    elif len(sample) < len(words):
        notes.append(f"The kernel checked all {len(words)} words, and z3 the first {len(sample)}.")
    return Packing(
        *(d, k, distance, tuple(map(tuple, words)), bound.size, method, bound.method, len(sample), certificate),
        notes=tuple(notes),
        seconds=perf_counter() - began,
    )


def with_rate(packing: Packing, c1: Decimal) -> Packing:
    """Have the kernel decide log M >= c1*k*log(d/k) for this packing's size M."""
    if not reaches_rate(len(packing.words), packing.d, packing.k, f"{c1:f}"):
        return replace(packing, c1=c1, large_enough=False)
    return replace(packing, c1=c1, certificate=packing.certificate | {"c1": f"{c1:f}"})
