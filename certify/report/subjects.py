"""The two things that a report shows and that no lower layer yields whole."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from certify.audit.results import Theorem
    from certify.kernel.certificate import Verified
    from certify.sparse.results import Instances


class Audit(NamedTuple):
    theorems: tuple[Theorem, ...]
    instances: Instances | None = None

    @property
    def verdict(self) -> str:
        """The first verdict that applies to any part. A failed instance refutes no theorem, but leaves a doubt."""
        verdicts = {theorem.verdict for theorem in self.theorems}
        if self.instances and not self.instances.passed:
            verdicts.add("unknown")
        return next((v for v in ("invalid", "vacuous", "refuted", "unknown") if v in verdicts), "proved")


class Verification(NamedTuple):
    """The kernel's answer on one certificate: what it establishes, or else the reason for rejecting it."""

    file: str
    result: Verified | None
    reason: str = ""
    against: str = ""  # the proof file whose statement it had to be
    abbreviated: tuple[str, ...] = ()  # the statement as its author would write it, if that differs
