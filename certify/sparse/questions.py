"""What is asked about a design. The parent of a worker imports this, and so it imports no search."""

from pathlib import Path
from typing import NamedTuple

from certify.bundled import PROOFS


class DesignQuestion(NamedTuple):
    file: str
    k: int
    sigma: str
    covariance: bool
    samples: int | None
    header: bool | None
    row_names: bool | None
    seconds: float


def minimax_file(covariance: bool) -> Path:
    """The bundled theorem with the best constants for this kind of design."""
    return PROOFS / f"{'random' if covariance else 'fixed'}_design_sharp.proof"
