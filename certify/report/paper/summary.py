"""What every format says of a paper as a whole."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from certify.paper.findings import Finding, PaperAudit

from ..card import count

MEANINGS = {
    "suspect": "fails at a point that the kernel confirms, and there is evidence of a slip",
    "proved": "follows, as it was read, from the lines and conditions that it lists",
    "needs": "follows from one smaller fact, which is left for you to judge",
    "open": "was read, but not decided",
    "unread": "could not be read",
    "given": "is a definition, an assumption or a goal: there is nothing to check",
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
    text = f"{count(steps, 'link')} to check: {tally['suspect']:,} suspect, {tally['proved']:,} proved, {left:,} not checked"
    parts = [("needs", "reduced to a smaller fact"), ("open", "open"), ("unread", "unread")]
    kinds = ", ".join(f"{tally[verdict]:,} {words}" for verdict, words in parts if tally[verdict])
    return f"{text} ({kinds})." if left else f"{text}."


SCOPE = "Each link is judged alone, with earlier lines granted. Arguments in prose, and the theorems, are not checked."


def warnings(audit: PaperAudit) -> list[str]:
    source = audit.contents.source
    found = [
        f"{source.path(place)}: `{name}` was not found, so it was not read." for place, name in audit.contents.missing
    ]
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
