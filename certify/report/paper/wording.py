"""What there is to say of one link, apart from any format."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from certify.paper.findings import Finding, Formula, Patch, Source
from certify.paper.model import Edit, Link, Place

from ..card import LemmaName, Prose, sentence

_EXCERPT = 40  # characters of a source line, on each side of a correction
_NOUNS = {
    "real": ("a number", "numbers"),
    "integer": ("an integer", "integers"),
    "vec": ("a vector", "vectors"),
    "mat": ("a matrix", "matrices"),
    "event": ("an event", "events"),
    "random real": ("a random number", "random numbers"),
    "law('outcome)": ("a probability law", "probability laws"),
    "random integer": ("a random integer", "random integers"),
    "random vec": ("a random vector", "random vectors"),
    "random mat": ("a random matrix", "random matrices"),
}


class Code(str):
    """Text to be shown letter for letter."""


class Quoted(str):
    """The paper's LaTeX, with its macros expanded."""


Part = str | Formula


class Entry(NamedTuple):
    label: str
    parts: tuple[Part, ...]
    place: Place | None = None
    aside: str = ""


def quoted(link: Link | Edit) -> Quoted:
    return Quoted(" ".join(f"{link.left} {link.relation} {link.right}".split()))


def _listed(parts: list[Part] | tuple[Part, ...]) -> tuple[Part, ...]:
    return tuple(piece for part in parts for piece in (",  ", part))[1:]


def _patched(source: Source, patch: Patch) -> tuple[Code, Code]:
    """The source around the patch, before and after it."""
    line, start = source.line(patch.place), patch.place.column - 1
    before, after = line[:start].lstrip(), line[start + len(patch.old) :].rstrip()
    if len(before) > _EXCERPT:
        before = "..." + before[-_EXCERPT:]
    if len(after) > _EXCERPT:
        after = after[:_EXCERPT] + "..."
    return Code(before + patch.old + after), Code(before + patch.new + after)


def _slip(finding: Finding, source: Source) -> Iterator[Entry]:
    values: list[Part] = [Code(f"{name} = {value}") for name, value in finding.witness]
    yield Entry("Fails at", _listed(values) or ("every point",))
    if finding.sides:
        yield Entry("Fails at", ("The left side is {} and the right side is {}.".format(*finding.sides),))
    likely = quoted(finding.correction) if finding.correction else finding.corrected
    if likely:
        yield Entry("Likely", (likely,), aside="proved")
    else:
        yield Entry("Evidence", (_sentence(finding.reason),))
    if finding.patch:
        old, new = _patched(source, finding.patch)
        yield Entry("Change", (old,), finding.patch.place)
        yield Entry("To", (new,))


def _sentence(text: str) -> Prose:
    """A first word of one letter may be a variable, and so gets no capital."""
    return Prose(sentence(text[0].upper() + text[1:] if re.match(r"(a|[a-z]{2,}) ", text) else text))


def _grounds(finding: Finding) -> Iterator[Entry]:
    label = "Satisfies" if finding.verdict == "suspect" else "Uses"
    yield from (Entry(label, (use.read_as,), use.place, use.why) for use in finding.uses)
    if finding.understood:
        yield Entry("Understood", _listed(finding.understood), aside="taken as meant")
    if finding.presumed:
        yield Entry("Presumed", _listed(finding.presumed), aside="by the notation")
    if finding.lemmas:
        yield Entry("Base lemmas", _listed([LemmaName(name) for name in finding.lemmas]))


def _in_words(sort: str) -> str:
    *arguments, value = sort.split(" -> ")
    if not set(arguments) | {value} <= _NOUNS.keys():
        return sort
    one, many = _NOUNS[value]
    if not arguments:
        return one
    if set(arguments) == {"integer"}:
        return f"a sequence of {many}" if len(arguments) == 1 else f"{many} with {len(arguments)} indices"
    return f"{one} that depends on {' and '.join(_NOUNS[argument][0] for argument in arguments)}"


def _symbols(finding: Finding) -> Iterator[Entry]:
    """Real numbers that have the paper's own names need no word."""
    by_sort: dict[str, list[tuple[Part, ...]]] = {}
    for name, latex, sort in finding.symbols:
        ours, theirs = (re.sub(r"[{}\s]", "", text) for text in (name.latex, latex))
        is_alike = theirs == ours or ("integer ->" in sort and re.sub("[_^].*", "", theirs) == ours)
        if not is_alike or sort != "real":
            by_sort.setdefault(sort, []).append((name,) if is_alike else (name, " for ", Quoted(latex)))
    for sort, names in by_sort.items():
        listed = [part for name in names for part in (", ", *name)][1:]
        yield Entry("Symbols", (*listed, f": {_in_words(sort)}"))


def entries(finding: Finding, source: Source, in_full: bool = True) -> Iterator[Entry]:
    yield Entry("Link", (quoted(finding.link),))
    if finding.read_as:
        yield Entry("Read as", (finding.read_as,))
    if finding.verdict == "suspect":
        yield from _slip(finding, source)
    elif finding.verdict == "given":
        yield Entry("Given as", (finding.reason,))
    elif finding.reason:
        yield Entry("Reason", (_sentence(finding.reason),))
    if finding.needs:
        yield Entry("Needs", (finding.needs,), aside="not checked")
    if in_full:
        yield from _grounds(finding)
        yield from _symbols(finding)
        yield from (Entry("Notes", (Prose(note),)) for note in finding.notes)
    if finding.declaration:
        yield Entry("Try", (Code(f"% certify: {finding.declaration}"),))
