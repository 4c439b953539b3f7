"""The command `verify`."""

from __future__ import annotations

import sys
from argparse import Namespace
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from certify.cli.output import print_json
from certify.cli.progress import Progress
from certify.files import is_summary
from certify.tasks import certificates, exit_status
from certify.workers.pool import cores, in_order

if TYPE_CHECKING:
    from certify.report import Verification

FEW = 3  # with more certificates than this, their verdicts are counted at the end


def _files(name: str, with_repairs: bool) -> list[str]:
    """A folder with no certificate stays as it is, and is then refused as a file that cannot be read."""
    places = ["", "certificates/", *(["repairs/", "certificates/repairs/"] if with_repairs else [])]
    found = [path for place in places for path in sorted(Path(name).glob(f"{place}*.json"))]
    return [str(path) for path in found if not is_summary(path)] or [name]


def _verdict(verification: Verification) -> str:
    return verification.result.verdict if verification.result else "invalid"


def verify(given: Namespace) -> int:
    # A repaired proof is of another statement than its file's.
    files = [file for name in given.files for file in _files(name, with_repairs=not given.against)]
    found = in_order(
        lambda worker, file: certificates.verify(worker, file, given.against, given.timeout),
        files,
        min(given.jobs or cores(), len(files)),
        certificates.MODULES,
    )
    verifications = []
    with Progress("verifying") as progress, closing(found):
        for verification in found:
            verifications.append(verification)
            progress(f"{len(verifications):,} of {len(files):,} certificates checked")
    from certify import report

    if given.json:
        print_json({"certificates": [report.to_json(verification) for verification in verifications]})
    else:
        for verification in verifications:
            report.show(verification._replace(abbreviated=()) if given.expanded else verification)
        if len(verifications) > FEW:
            from certify.report.theorems import tally

            print(f"{len(verifications):,} certificates: {tally(map(_verdict, verifications))}.")
    if rejected := [each for each in verifications if each.result is None]:
        sys.stdout.flush()
        others = f" (and {len(rejected) - 1:,} more)" if rejected[1:] else ""
        print(f"certify: error: {rejected[0].file} is rejected{others}: {rejected[0].reason}", file=sys.stderr)
    return exit_status(map(_verdict, verifications))
