"""What the API returns. A verdict is true only if it is proved, and its numbers are closed formulas in strings."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from certify import report
from certify.audit import results
from certify.kernel.certificate import certificate_text
from certify.paper import findings
from certify.report import paper as paper_report

Subject = TypeVar("Subject", results.Answer, results.Best, results.Theorem, report.Verification)


class _Result(Generic[Subject]):
    def __init__(self, subject: Subject) -> None:
        self._subject: Subject = subject
        self._json = report.to_json(subject)
        self.verdict: str = self._json["verdict"]

    def to_json(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return report.to_json(self._subject)

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __repr__(self) -> str:
        return report.to_text(self._subject).rstrip()

    def _repr_html_(self) -> str:
        return report.to_notebook(self._subject)


def _text(certificate: Mapping[str, Any] | None) -> str | None:
    return None if certificate is None else certificate_text(certificate)


class Answer(_Result[results.Answer]):
    """The verdict on one claim: `proved`, `refuted`, `vacuous` or `unknown`."""

    def __init__(self, answer: results.Answer) -> None:
        super().__init__(answer)
        self.claim: str = self._json["claim"]  # as it was read
        self.assumptions: list[str] = self._json["assume"]
        self.witness: dict[str, str] | None = self._json.get("witness")
        self.lemmas: list[str] = self._json.get("lemmas", [])  # the base lemmas that it rests on
        self.assumed_to_exist: list[str] = self._json.get("assumed_to_exist", [])
        self.constants: dict[str, str] = self._json.get("constants", {})  # found for the goal's `exists`
        self.method: str = answer.method
        self.reason: str = answer.reason
        self.seconds: float = answer.seconds
        self.certificate: str | None = _text(answer.certificate)


class Best(_Result[results.Best]):
    """The claim is proved for `value`, and proved to fail for every constant beyond `limit`."""

    def __init__(self, best: results.Best) -> None:
        super().__init__(best)
        self.value: str | None = self._json["value"]
        self.limit: str | None = self._json["limit"]
        self.decimal: str | None = self._json["decimal"]
        self.exact: bool = best.exact
        self.reason: str = best.reason
        self.certificate: str | None = _text(best.certificate)


class Constant(NamedTuple):
    formula: str  # in the other constants
    value: str  # with their numbers put in
    decimal: str | None  # None if it depends on a parameter


class Check(NamedTuple):
    label: str | None
    line: int
    verdict: str
    formula: str | None
    witness: dict[str, str] | None


class Theorem(_Result[results.Theorem]):
    """The audit of one proof file."""

    def __init__(self, theorem: results.Theorem) -> None:
        super().__init__(theorem)
        constants, checks = self._json["constants"], self._json["checks"]
        self.constants: dict[str, Constant] = {n: Constant(*map(c.get, Constant._fields)) for n, c in constants.items()}
        self.checks: list[Check] = [Check(*map(check.get, Check._fields)) for check in checks]
        self.survives: bool = theorem.survives  # a step is refuted, and the conclusions are proved without it
        self.certificate: str | None = _text(theorem.certificate)

    def write(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write the reports and the certificate, as `certify check --out` does."""
        return report.write_report(report.Audit((self._subject,)), Path(folder))

    def macros(self) -> str:
        """The constants as LaTeX macros."""
        return report.to_macros(report.Audit((self._subject,)))


class Verification(_Result[report.Verification]):
    """The verdict is the one that the certificate establishes, or `rejected`."""

    def __init__(self, verification: report.Verification) -> None:
        super().__init__(verification)
        self.accepted: bool = verification.result is not None
        self.reason: str = verification.reason
        self.statement: list[str] = self._json.get("statement", [])  # as the kernel prints it, a line each
        self.citations: list[str] = self._json.get("citations", [])
        self.lemmas: list[str] = self._json.get("lemmas", [])


class PaperStep(NamedTuple):
    """The verdict on one link of a paper. The fields are the keys of a step in the JSON."""

    file: str
    line: int
    column: int
    verdict: str
    reason: str
    left: str
    relation: str
    right: str
    read_as: str | None
    uses: list[dict[str, Any]]
    understood: list[str]
    presumed: list[str]
    lemmas: list[str]
    needs: str | None
    witness: dict[str, str] | None
    sides: list[str] | None
    correction: dict[str, Any] | None
    declaration: str | None


class PaperAudit:
    """The audit of a paper. It has no verdict as a whole, since some of its links are usually not checked."""

    def __init__(self, audit: findings.PaperAudit) -> None:
        self._audit, data = audit, paper_report.to_json(audit)
        self.steps = [PaperStep(*(step[key] for key in PaperStep._fields)) for step in data["steps"]]
        self.suspects = [step for step in self.steps if step.verdict == "suspect"]
        self.counts: dict[str, int] = data["counts"]
        self.complete: bool = data["complete"]  # false after Ctrl-C, when the links not yet judged are `open`

    def to_json(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return paper_report.to_json(self._audit)

    def write(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write the report and the certificates, as `certify paper --out` does."""
        return paper_report.write_report(self._audit, Path(folder))

    def __bool__(self) -> bool:
        raise TypeError("a paper's audit is neither true nor false: look at its `suspects` or its `counts`")

    def __repr__(self) -> str:
        return paper_report.to_text(self._audit)
