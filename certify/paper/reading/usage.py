"""How a stretch of a paper uses its letters: as functions or as factors, with superscripts as indices or as powers."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from certify.language.errors import InputError, Source
from certify.language.latex.lexing import lex
from certify.language.latex.parsing import parse
from certify.language.tree import Node, walk

from ..source.expansion import RUNAWAY
from .expressions import Unreadable

MAX_SIDE = 6_000  # characters
INDEX_LETTERS = frozenset(["i", "j", "k", "l", "m", "n", "r", "s", "t", "ell", "tau", "h", "K", "N", "T"])
SCRIPTS = ("sub", "mark", "^")
Stem = tuple[str, bool]  # a name, and whether it has a subscript


@lru_cache(maxsize=1 << 14)
def _parsed(latex: str) -> Node | str:
    if not latex:
        return "a side is missing"
    if RUNAWAY in latex:
        return "a macro here expands without end"
    if len(latex) > MAX_SIDE:
        return f"a side may have at most {MAX_SIDE:,} characters"
    try:
        return parse(Source("", latex), lex(latex))
    except InputError as why:
        return why.message


def tree(latex: str) -> Node:
    found = _parsed(latex)
    if isinstance(found, str):
        raise Unreadable(found)
    return found


def undoubted(node: Node) -> Node:
    while node.kind in ("doubt", "loose", "fault"):
        node = node.parts[0]
    return node


def peeled(node: Node) -> tuple[Node, list[Node]]:
    """What carries the scripts, and the scripts from the innermost outward."""
    scripts: list[Node] = []
    while (node := undoubted(node)).kind in SCRIPTS:
        scripts.insert(0, node)
        node = node.parts[0]
    return node, scripts


def name_of(node: Node) -> str:
    """The name of a letter, or of a command that is not known."""
    if node.kind == "name":
        return str(node.value)
    is_command = node.kind == "opaque" and not node.parts and node.value[:1] == "\\" and node.value[1:].isalpha()
    return str(node.value) if is_command and node.value not in (r"\dots", r"\partial") else ""


def stem(node: Node) -> Stem | None:
    base, scripts = peeled(node)
    marks = "".join(f"_{script.value}" for script in scripts if script.kind == "mark" and script.value != "top")
    return (name_of(base) + marks, any(script.kind == "sub" for script in scripts)) if name_of(base) else None


def round_bracket(node: Node) -> Node | None:
    base = peeled(node)[0]
    return base if base.kind == "tuple" and base.value == "()" else None


def is_plain_argument(bracket: Node) -> bool:
    """Whether nobody would put this in brackets to multiply by it."""
    if len(bracket.parts) != 1:
        return True
    inner = undoubted(bracket.parts[0])
    if inner.kind == "row":
        return len(inner.parts) == 2 and stem(inner.parts[0]) is not None and _is_call(inner.parts[1])
    return (
        inner.kind in ("number", "given", "list", "chain")
        or stem(inner) is not None
        or inner.value == "*"
        or is_about_sets(inner)
    )


def is_about_sets(node: Node) -> bool:
    """Whether this is a union, an intersection or a product of sets."""
    if node.kind == "*":
        return all(is_about_sets(part) or name_of(peeled(part)[0])[:1].isupper() for part in node.parts)
    return node.kind in ("meet", "over") and node.value in ("union", "intersection", "difference")


def _is_call(node: Node) -> bool:
    bracket = round_bracket(node)
    return bracket is not None and is_plain_argument(bracket)


def is_index_like(node: Node) -> bool:
    """Whether a superscript has the form of an index: `k`, `t + 1`, `k, i`."""
    node = undoubted(node)
    if node.kind in ("+", "-"):
        return is_index_like(node.parts[0]) and (node.parts[1].kind == "number" or is_index_like(node.parts[1]))
    if node.kind in ("list", "sub"):
        return node.kind == "list" or is_index_like(node.parts[0])
    return node.kind == "name" and node.value in INDEX_LETTERS


class Usage:
    def __init__(self) -> None:
        self.applied: set[Stem] = set()  # to an argument that can be no factor
        self.bare: set[Stem] = set()  # with no bracket after it
        self.unraised: set[Stem] = set()  # with no superscript
        self.raised: set[Stem] = set()  # with a superscript like an index
        self.iterates: set[Stem] = set()  # whose superscript can be no power
        self.powers: set[Stem] = set()  # whose superscript can be no index
        self.sequences: set[str] = set()  # with a subscript that may vary
        self.defined: set[str] = set()  # plain letters on the left of an equation
        self.has_plain_delta = False  # a capital delta that stands before no letter
        self.letters: set[str] = set()  # that stand by themselves

    def observe(self, latex: str, is_defined: bool = False) -> None:
        """Take note of a side. If it `is_defined`, it stands on the left of an equation."""
        node = _parsed(latex)
        if isinstance(node, str):
            return
        self._visit(node, None)
        self._note_iterates([node] if is_defined else [])
        if is_defined and node.kind == "name":
            self.defined.add(node.value)

    def _note_iterates(self, nodes: list[Node] | tuple[Node, ...]) -> None:
        for node in nodes:
            found = stem(node)
            if found and any(script.kind == "^" and is_index_like(script.parts[1]) for script in peeled(node)[1]):
                self.iterates.add(found)

    def _visit(self, node: Node, following: Node | None) -> None:
        node = undoubted(node)
        if found := stem(node):
            self._symbol(node, found, following)
        elif node.kind == "row":
            for factor, after in zip(node.parts, [*node.parts[1:], None], strict=True):
                self._visit(factor, after)
                bracket = round_bracket(after) if after else None
                if bracket and is_plain_argument(bracket) and (stem(factor) or factor.kind == "call"):
                    self._note_iterates(bracket.parts)
        elif node.kind == "call" and peeled(node.parts[0])[0].value == "nabla":
            if found := stem(node.parts[1]):
                self.applied.add(found)
            else:
                self._visit(node.parts[1], None)
        else:
            if node.kind == "tuple" and node.value in ("‖‖", "⟨⟩"):
                self._note_iterates([term for part in node.parts for term in _summands(part)])
            for part in node.parts:
                self._visit(part, None)

    def _symbol(self, node: Node, found: Stem, following: Node | None) -> None:
        base, scripts = peeled(node)
        bracket = round_bracket(following) if following else None
        uppers = [script.parts[1] for script in scripts if script.kind == "^"]
        if bracket is None:
            self.bare.add(found)
        elif is_plain_argument(bracket):
            self.applied.add(found)
        if not uppers:
            self.unraised.add(found)
        elif is_index_like(uppers[0]):
            self.raised.add(found)
        elif undoubted(uppers[0]).kind in ("neg", "/", "row", "*"):
            self.powers.add(found)
        if found == ("Delta", False) and (scripts or following is None or stem(following) is None):
            self.has_plain_delta = True
        if not scripts and bracket is None:
            self.letters.add(name_of(base))
        for script in scripts:
            if script.kind == "sub" and any(
                p.kind == "name" and p.value in INDEX_LETTERS for p in walk(script.parts[1])
            ):
                self.sequences.add(name_of(base))
            if script.kind == "^":
                self._visit(script.parts[1], None)


def _summands(node: Node) -> Iterator[Node]:
    node = undoubted(node)
    if node.kind in ("+", "-", "neg"):
        for part in node.parts:
            yield from _summands(part)
    else:
        yield node
