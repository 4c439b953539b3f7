"""Re-checking a certificate, with the kernel and the reader of proof files alone."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from certify.workers.child import Stopped
from certify.workers.process import Worker

if TYPE_CHECKING:
    from certify.report import Verification

MODULES = ("certify.audit.verifying",)


def verify(worker: Worker, file: str, against: str | None, seconds: float, text: str | None = None) -> Verification:
    """Check the file, or `text` under its name. Raises InputError if `against` cannot be read."""
    worker.start()  # its imports run beside ours
    from certify.report import Verification

    try:
        answer: Any = worker.call("certify.audit.verifying:verify_file", file, text, against, seconds=seconds)
        found, short = answer
        return Verification(file, found, against=against or "", abbreviated=short)
    except Stopped as why:
        return Verification(file, None, str(why), against or "")
