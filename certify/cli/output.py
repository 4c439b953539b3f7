"""Printing a result, and saving its certificate."""

from __future__ import annotations

import json
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from certify.files import CERTIFICATE, remove_own, require_replaceable, write_own

if TYPE_CHECKING:
    from certify.audit.results import Answer, Best
    from certify.sparse.results import Design, Packing


def print_json(value: object) -> None:
    print(json.dumps(value))


def make_room(given: Namespace) -> None:
    """Before the work: however it ends, an earlier certificate must not be found in the place of its own."""
    if given.certificate:
        require_replaceable(Path(given.certificate), CERTIFICATE)
        remove_own(Path(given.certificate), CERTIFICATE)


def deliver(result: Answer | Best | Packing | Design, given: Namespace) -> None:
    from certify import report

    saved = {}
    if given.certificate and result.certificate:
        from certify.kernel.certificate import certificate_text

        write_own(Path(given.certificate), certificate_text(result.certificate), CERTIFICATE)
        saved["certificate"] = given.certificate
    if given.json:
        print_json(report.to_json(result) | saved)
    else:
        report.show(result)
