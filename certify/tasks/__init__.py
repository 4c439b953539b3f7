"""What the commands and the Python API ask of a worker, and what they conclude when it is stopped.

The work is named as "module:function", so that the parent never loads the search.
"""

from collections.abc import Iterable

# The defaults. `SECONDS` is the budget of one search, for a claim or a check.
SECONDS, VERIFY_SECONDS, PACKING_SECONDS, DESIGN_SECONDS = 5.0, 60.0, 10.0, 30.0
MAX_WORDS = 100_000

MAX_SECONDS = 1_000_000
MAX_JOBS = 1024

PROVED, REFUTED, BAD_INPUT, UNKNOWN = range(4)  # the exit statuses
_STATUS = {"proved": PROVED, "refuted": REFUTED, "vacuous": REFUTED, "invalid": BAD_INPUT}


def exit_status(verdicts: Iterable[str]) -> int:
    found = {_STATUS.get(verdict, UNKNOWN) for verdict in verdicts}
    return next((status for status in (BAD_INPUT, REFUTED, UNKNOWN) if status in found), PROVED)
