"""A second opinion on a packing from z3, in its theory of bit-vectors. The verdict is the kernel's alone."""

from __future__ import annotations

from collections.abc import Sequence
from math import isqrt

BLOCK = 32  # words to a bit-vector; z3's arithmetic is quadratic in the width
MAX_TERMS = 2_500_000


def affordable(d: int, k: int, distance: int) -> int:
    """How many words z3 can verify in about a second."""
    return MAX_TERMS // (4 * d) if distance <= 2 else isqrt(2 * BLOCK * MAX_TERMS // (5 * (k + 8)))


def constraints(words: Sequence[Sequence[int]], d: int, k: int, distance: int) -> str:
    """SMT-LIB that is unsatisfiable just when the words have weight k and are pairwise `distance` apart.

    Each position of each block of words is a vector with a lane for each word. Their sum is the weights. The sum over
    one word's positions is its overlaps, and the distance is 2*(k - overlap). For distance 2, distinct words suffice.
    """
    lane = 4 * (d.bit_length() // 4 + 1)
    top, clash = 1 << lane - 1, max(k - (distance + 1) // 2 + 1, 0)
    lines, claims = [], []
    for first in range(0, len(words), BLOCK):
        block = words[first : first + BLOCK]
        width, columns = lane * len(block), [0] * d
        for i, word in enumerate(block):
            for p in word:
                columns[p] |= 1 << lane * i
        ones = (2**width - 1) // (2**lane - 1)
        names = {"zero": 0, "weight": k * ones, "start": (top - clash) * ones, "top": top * ones}
        names |= {f"p{p}_": column for p, column in enumerate(columns)}
        lines += [f"(define-const {name}{first} (_ BitVec {width}) #x{v:0{width // 4}x})" for name, v in names.items()]
        claims.append(f"(= weight{first} (bvadd zero{first} {' '.join(f'p{p}_{first}' for p in range(d))}))")
        for i, word in enumerate(words[first:] if distance > 2 else ()):
            overlaps = f"(bvadd start{first} {' '.join([f'p{p}_{first}' for p in word])})"
            itself = f"#x{top << lane * i:0{width // 4}x}" if i < len(block) else f"zero{first}"
            claims.append(f"(= {itself} (bvand top{first} {overlaps}))")
    if distance <= 2 and len(words) > 1:
        claims.append(f"(distinct {' '.join(f'#b{sum(1 << p for p in word):0{d}b}' for word in words)})")
    return "\n".join([*lines, f"(assert (not (and true {' '.join(claims)})))"])


def z3_verifies(words: Sequence[Sequence[int]], d: int, k: int, distance: int) -> bool | None:
    """None if z3 does not decide it."""
    import z3

    solver = z3.SimpleSolver()
    solver.from_string(constraints(words, d, k, distance))
    answer = solver.check()
    return None if answer == z3.unknown else bool(answer == z3.unsat)
