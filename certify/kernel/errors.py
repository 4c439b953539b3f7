"""How the kernel says no."""

from collections.abc import Iterator
from contextlib import contextmanager


class Rejected(Exception):
    """A term, proof or witness is not acceptable. The claim is left undecided: this never means false."""


class TooLarge(Rejected):
    """The work asked for is past one of the kernel's stated limits."""


class OutOfWork(TooLarge):
    """The allowance of arithmetic is used up."""


class Disagreement(Rejected):
    """Two computations of one thing differ, so a library is at fault."""


def require(condition: object, why: str) -> None:
    """Reject unless a side condition holds. Unlike `assert`, this survives `python -O`."""
    if not condition:
        raise Rejected(why)


@contextmanager
def tentatively() -> Iterator[None]:
    """Leave the block if it is rejected, so that another way can be tried. No other way mends these two failures."""
    try:
        yield
    except (OutOfWork, Disagreement):
        raise
    except Rejected:
        pass
