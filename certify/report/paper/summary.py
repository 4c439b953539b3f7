"""What every format says of a paper as a whole."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from certify.paper.findings import Finding, PaperAudit
from certify.paper.model import Place

from ..card import count

SCOPE = "Each link is judged alone, with earlier lines granted. Arguments in prose, and the theorems, are not checked."
DECLARE = "If they say what the paper means, these comments may let more links be checked:"
MEANINGS = {
    "suspect": "The kernel confirmed a point where the link, as it was read, fails; and there is evidence of a slip.",
    "proved": "The kernel derived the link, as it was read, from the lines and conditions that are listed with it.",
    "needs": "The kernel derived the link from one smaller fact, which is not checked and is left for you to judge.",
    "open": "Not decided. The link may well be true.",
    "unread": "Not checked, because it could not be read.",
    "given": "A definition, an assumption, a statement or a goal. It is not checked.",
}


class Unlocking(NamedTuple):
    declaration: str
    findings: list[Finding]  # the links that ask for it


def counts(audit: PaperAudit) -> dict[str, int]:
    found = Counter(finding.verdict for finding in audit.findings)
    return {verdict: found[verdict] for verdict in MEANINGS}


def headline(audit: PaperAudit) -> str:
    tally = counts(audit)
    steps = len(audit.findings) - tally["given"]
    if not steps:
        return "Nothing was checked: no link was found that claims anything."
    left = steps - tally["suspect"] - tally["proved"]
    text = f"{count(steps, 'link')} to check: {tally['suspect']:,} suspect, {tally['proved']:,} proved"
    parts = [("needs", "reduced to a smaller fact"), ("open", "open"), ("unread", "unread")]
    kinds = ", ".join(f"{tally[verdict]:,} {words}" for verdict, words in parts if tally[verdict])
    return f"{text}, {left:,} not checked ({kinds})." if left else f"{text}."


def warnings(audit: PaperAudit, path: Callable[[Place], str] = str) -> list[str]:
    found = [f"{path(place)}: `{name}` was not found, so it was not read." for place, name in audit.contents.missing]
    if audit.at:
        found.append(f"Only the links on {audit.at} were judged.")
    if audit.unjudged:
        found.append(f"The run was interrupted, with {count(audit.unjudged, 'link')} not yet judged.")
    return found


def unlocking(audit: PaperAudit) -> list[Unlocking]:
    """The declarations that links ask for, the most wanted first."""
    asking: dict[str, list[Finding]] = {}
    for finding in audit.findings:
        if finding.declaration and finding.verdict in ("needs", "open", "unread"):
            asking.setdefault(finding.declaration, []).append(finding)
    return sorted((Unlocking(*pair) for pair in asking.items()), key=lambda each: -len(each.findings))
