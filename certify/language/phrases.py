"""The grammar of assumptions in words, such as `f is $L$-smooth` and `the X_i are independent`."""

from __future__ import annotations

import re
from collections.abc import Callable

from .errors import Source
from .tree import Node, nothing

_VERB = re.compile(r"(?<![\w\\])(?:is|are)(?=[\s}])")
_WRAPPING = re.compile(r"\\(?:text\w*|mbox)\s*\{([^{}]*)\}")
_QUANTIFIER = re.compile(r"\s*(?:\\forall|∀)[^:]*:")
_ARTICLE = r"\s*(?:(?:the|all|each|every|both)\s+)*"
_ITEM = r"(?:\{[^{}]*\}|\([^()]*\)|[^,])+?"
_SUBJECT = re.compile(rf"{_ARTICLE}({_ITEM})\s*(?:,\s*and\s|,|\sand\s|$)")
_PROPERTIES = {
    "convex": "convex",
    "concave": "concave",
    "increasing": "(?:monotone |monotonically )?increasing|non-?decreasing",
    "decreasing": "(?:monotone |monotonically )?decreasing|non-?increasing",
    "strictly increasing": "strictly increasing",
    "strictly decreasing": "strictly decreasing",
    "differentiable": "differentiable",
    "continuous": "continuous",
    "symmetric": "symmetric",
    "positive semidefinite": "(?:symmetric )?(?:positive semi-?definite|PSD|psd)",
    "positive definite": "(?:symmetric )?positive definite",
    "invertible": "invertible|non-?singular",
    "orthogonal": "orthogonal",
    "positive": "positive",
    "negative": "negative",
    "nonnegative": "non-?negative",
    "nonpositive": "non-?positive",
    "independent": "(?:mutually )?independent",
    "identically distributed": "identically distributed",
    "iid": r"i\.i\.d\.?|iid|IID",
    "disjoint": "(?:pairwise )?disjoint",
}
_WITH_PARAMETER = {
    "smooth": "smooth",
    "strongly convex": "strongly[ -]convex",
    "lipschitz": "[Ll]ipschitz(?: continuous)?",
    "measurable": "measurable",
}
_END = r"(?:\s+(?:functions?|matrix|matrices|events|random variables))?\s*(?:,\s*and\s|,|\sand\s|\.?\s*$)"

Part = Callable[[int, int], Node]  # parses a stretch of the source as mathematics


def has_verb(text: str) -> bool:
    return bool(_VERB.search(text)) and bool(re.search(r"[^\s:]\s*\s(?:is|are)\s+\S|\{\s*(?:is|are)[\s}]", text))


def phrase(source: Source, start: int, end: int, part: Part) -> Node:
    """A stretch of text that `has_verb`. Blanking what only sets words apart keeps every place as it is."""
    text = _WRAPPING.sub(lambda found: f"{found[1]} ".rjust(len(found[0])), source.text[start:end])
    text = " " * start + text.replace("$", " ")
    verb = _VERB.search(text)
    if verb is None:
        raise source.error(start, "cannot read this phrase", "write it as in `f is convex`")
    quantifier = _QUANTIFIER.match(text, start, verb.start())
    at, subjects = quantifier.end() if quantifier else start, []
    while found := _SUBJECT.match(text[: verb.start()].rstrip(), at):
        subjects.append(part(*found.span(1)))
        at = found.end()
    if not subjects:
        raise source.error(verb.start(), "this phrase has no subject", "write it as in `f is convex`")
    node, at = None, verb.end()
    while text[at:].strip():
        said, at = _predicate(source, text, at, subjects, part)
        node = said if node is None else Node("and", start, end, (node, said))
    if node is None:
        raise source.error(verb.end(), "this phrase says nothing", "write it as in `f is convex`")
    if quantifier:
        header = part(quantifier.start() + len(re.split(r"(?<=forall)|(?<=∀)", quantifier[0])[0]), quantifier.end() - 1)
        return Node("over", start, end, (node, header, nothing(start)), "forall")
    return node


def _predicate(source: Source, text: str, at: int, subjects: list[Node], part: Part) -> tuple[Node, int]:
    at += len(text[at:]) - len(re.sub(r"^\s*(?:an?\s+(?!-))?", "", text[at:]))
    start = subjects[0].start
    for name, spellings in _PROPERTIES.items():
        if found := re.compile(rf"(?:{spellings}){_END}").match(text, at):
            if any(subject.value == r"\dots" for subject in subjects):  # X_1, ..., X_n speaks of the family
                subjects = subjects[:1] if name in ("independent", "iid", "identically distributed") else subjects
            return Node("phrase", start, found.end(), (nothing(at), *subjects), name), found.end()
    if (found := re.compile(r"independent of\s+(.+?)\.?\s*$").match(text, at)) and len(subjects) == 1:
        other = part(*found.span(1))
        return Node("phrase", start, found.end(), (nothing(at), *subjects, other), "independent"), found.end()
    endings = [
        (re.compile(rf"(.+?)\s*-\s*(?:{words}){_END}").match(text, at), name) for name, words in _WITH_PARAMETER.items()
    ]
    matches = [(found, name) for found, name in endings if found]
    if not matches:
        known = (
            "convex, concave, increasing, decreasing, L-smooth, mu-strongly convex, G-Lipschitz, symmetric, independent"
        )
        raise source.error(at, f"cannot read `{' '.join(text[at:].split())[:60]}`", f"the properties include {known}")
    found, name = min(matches, key=lambda match: match[0].end())
    return Node("phrase", start, found.end(), (part(*found.span(1)), *subjects), name), found.end()
