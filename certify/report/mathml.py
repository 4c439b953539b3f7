"""LaTeX as MathML that is safe to embed, is spaced as TeX would space it, and breaks across lines."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from html import escape, unescape
from itertools import pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from .escaping import split_math, visible

# latex2mathml copies text and attributes from its input, so only these reach the page, and all are escaped.
_TOKENS = frozenset({"mi", "mn", "mo", "mtext"})
_ROWS = frozenset({"mrow", "msqrt", "mstyle", "mtd", "mpadded", "mphantom"})
_SCRIPTS = frozenset({"msub", "msup", "msubsup", "munder", "mover", "munderover"})
_TAGS = _TOKENS | _ROWS | _SCRIPTS | {"mfrac", "mroot", "mspace", "mtable", "mtr"}
_TALL, _BIG = frozenset({"mfrac", "mtable", "msqrt", "mroot"}), frozenset("∑∏∫⋃⋂")
_ATTRIBUTES = frozenset({"accent", "displaystyle", "linethickness", "mathvariant", "maxsize", "minsize", "stretchy"})
_SPACE = re.compile(r"[0-2](\.\d+)?em")

_OPENING, _CLOSING = frozenset("([{⟨⌊⌈"), frozenset(")]}⟩⌋⌉")
_CONNECTIVES = frozenset("⇒⟹∧∨")
_RELATIONS, _SIGNS, _TIGHT = _CONNECTIVES | set("=<>≤≥≠≈⩽⩾≲≳⪯⪰≔"), frozenset("+−"), frozenset("/|‖")
_THIN = '<mspace width="0.167em"/>'

# Widths are estimates, in ems. A piece that is wider than WIDE may not fit a phone or a printed page.
WIDE = 17
_LETTER, _OPERATOR, _SCRIPT = 0.62, 1.35, 0.72

# After a sign in the LaTeX, one of these characters gives that sign a class.
CLASSES = {name: chr(0xE000 + at) for at, name in enumerate(("good", "bad", "open", "trusted"))}
_CLASS_OF = {character: name for name, character in CLASSES.items()}
_MARKED = "marked"  # an attribute that the converter never writes

# Browsers ignore these values of `mathvariant`, so the letters come from Unicode's alphabets.
_ALPHABETS = {"script": "SCRIPT", "double-struck": "DOUBLE-STRUCK", "fraktur": "FRAKTUR", "bold": "BOLD"}
_ALPHABETS |= {"bold-italic": "BOLD ITALIC"}

# The converter sets a single `\mathrm` letter in italics, which would confuse the number e with a variable e.
_UPRIGHT = re.compile(r"\\mathrm\{([A-Za-z]+)\}")
_UNBRACED = re.compile(r"(\\math(?:cal|bb|scr|frak)) +([A-Za-z])")


class _Part(NamedTuple):
    markup: str
    kind: str  # "word" for a name such as log, "operand", "fenced", "operator", "text" or "space"
    text: str = ""  # of a token, or of the token that carries scripts
    width: float = 0


class _Piece(NamedTuple):
    markup: str
    width: float = 0


def mathml(*latex: str, display: bool = False) -> str | None:
    """A formula, given whole or in parts, as pieces between which a line may break. None if it cannot be typeset."""
    try:
        clauses = _clauses(part for text in latex for part in _converted(text))
    except Exception:  # the converter's errors share no base class, and malformed input also raises built-in ones
        return None
    boxes = ["<wbr>".join(_math(piece, display) for piece in pieces) for pieces in clauses]
    return "<wbr>".join(f'<span class="clause">{box}</span>' if "<wbr>" in box else box for box in boxes)


def _math(piece: _Piece, display: bool) -> str:
    """On paper nothing scrolls, so the style sheet shrinks a wide piece to fit."""
    style = ' displaystyle="true"' if display else ""
    if piece.width > WIDE:
        style += f' class="wide" style="--width:{piece.width:.0f}"'
    return f"<math{style}>{piece.markup}</math>"


def prose_html(prose: str) -> str:
    return "".join(
        escape(text) + (latex and (mathml(latex) or f"<code>{escape(latex)}</code>"))
        for text, latex in split_math(visible(prose))
    )


@lru_cache(maxsize=4096)
def _converted(latex: str) -> tuple[_Part, ...]:
    latex = _UNBRACED.sub(r"\1{\2}", _UPRIGHT.sub(r"\\operatorname{\1}", latex))
    root = convert_to_element(latex)[0]
    if not _CLASS_OF.keys().isdisjoint(latex):
        _mark_signs(root)
    return tuple(_opened(root))


def _mark_signs(root: Element) -> None:
    for parent in list(root.iter()):
        for sign, mark in list(pairwise(parent)):
            if _text(mark) in _CLASS_OF:
                parent.remove(mark)
                for node in sign.iter():
                    node.set(_MARKED, _CLASS_OF[_text(mark)])


def _clauses(parts: Iterable[_Part]) -> list[list[_Piece]]:
    """Browsers never break a formula, so cut it: into clauses at each connective, and those into pieces at each
    relation and outer sign, and elsewhere once a piece is long. The style sheet breaks a clause only if it must."""
    clauses, depth, previous = [[_Piece("")]], 0, _Part("", "operator")
    for part in _spaced(parts):
        piece = clauses[-1][-1]
        may_break = not depth or piece.width > WIDE / 2
        infix = part.text in _RELATIONS or (part.text in _SIGNS and may_break and _ends_operand(previous))
        is_factor = part.width > WIDE / 3 or (part.text in _OPENING and previous.text in _CLOSING)
        overflows = is_factor and piece.width > WIDE / 3 and piece.width + part.width > WIDE
        start = _Piece("<mrow/>" if infix else "")  # a left operand keeps the operator's spacing
        if piece.markup and (part.kind == "text" or part.text in _CONNECTIVES or previous.text == ":"):
            clauses.append([start])
        elif piece.markup and (infix or (previous.text == "," and may_break) or overflows):
            clauses[-1].append(start)
        piece = clauses[-1][-1]
        clauses[-1][-1] = _Piece(piece.markup + part.markup, piece.width + part.width)
        depth += (part.text in _OPENING) - (part.text in _CLOSING)
        previous = part
    return clauses


def _opened(nodes: Iterable[Element]) -> Iterator[_Part]:
    """Nothing can break in a group, so one that is wide or holds a statement is opened, and its brackets fixed."""
    for node in nodes:
        part = _part(node, False)
        group = node[0] if node.tag in ("msub", "msup") and len(node) and _is_fenced(node[0]) else node
        is_statement = _is_fenced(node) and any(_text(child) in _RELATIONS for child in node)
        if group.tag != "mrow" or "<mtable" in part.markup or not (is_statement or part.width > WIDE):
            yield part
            continue
        if _is_fenced(group):
            is_tall = "<mfrac" in part.markup or "∑" in part.markup
            for bracket in (group[0], group[-1]):
                bracket.attrib.update({"minsize": "2.1em", "maxsize": "2.1em"} if is_tall else {"stretchy": "false"})
        children = list(group)
        if group is not node:  # the script goes on the closing bracket
            node[0], children[-1] = children[-1], node
        yield from _opened(children)


def _text(node: Element) -> str:
    return _decoded(node.text) if node.text else ""


@lru_cache(maxsize=1024)
def _decoded(text: str) -> str:
    return visible(unescape(text).replace("\xa0", " ")).replace(" ", "\xa0")


def _is_fenced(node: Element) -> bool:
    return node.tag == "mrow" and len(node) > 1 and node[0].get("fence") == "true"


def _ends_operand(part: _Part) -> bool:
    return part.kind in ("word", "operand", "fenced") or part.text in _CLOSING or part.text in ("|", "‖", "!")


def _spaced(parts: Iterable[_Part]) -> Iterator[_Part]:
    previous = _Part("", "operator")
    for part in parts:
        if part.text in _SIGNS and not _ends_operand(previous):
            part = part._replace(markup=f'<mo lspace="0" rspace="0">{part.text}</mo>')
        elif (part.kind == "word" and _ends_operand(previous) and previous.text not in _TIGHT) or (
            part.kind == "operand" and previous.kind == "word"
        ):
            part = part._replace(markup=_THIN + part.markup)
        yield (previous := part)


@lru_cache(maxsize=4096)
def _token(tag: str, text: str, attributes: str, small: bool) -> _Part:
    """`small` is for scripts, where operators get no space."""
    kind = "text" if tag == "mtext" else "operand"
    text = "∗" if text == "*" and tag != "mtext" else text  # the star of text is raised already
    variant = re.search(' mathvariant="([^"]*)"', attributes)
    if variant and variant[1] in _ALPHABETS and tag != "mtext":
        letters = "".join(_styled(character, _ALPHABETS[variant[1]]) for character in text)
        if letters != text:
            text, attributes = letters, attributes.replace(variant[0], "")
    if text == ":":
        tag, kind, attributes = "mo", "operator", ' lspace="0.1em" rspace="0"'
    elif tag == "mo" and text.isalpha():
        tag, kind, attributes = "mi", "word" if len(text) > 1 else kind, ' mathvariant="normal"'
    elif tag == "mi" and len(text) == 1 and "Α" <= text <= "Ω":
        attributes = attributes or ' mathvariant="normal"'
    elif tag == "mi" and len(text) > 1:
        kind = "word"
    elif tag == "mo" or text in _OPENING or text in _CLOSING or text in _TIGHT:
        if tag != "mo" or (text in _TIGHT and "stretchy" not in attributes):
            attributes += ' stretchy="false"'
        tag, kind = "mo", "operator"
        attributes += ' lspace="0" rspace="0"' if small or text in _TIGHT | _OPENING | _CLOSING else ""
    is_wide = text in _RELATIONS or text in _SIGNS or text in _BIG
    width = _OPERATOR if is_wide and not small else _LETTER * len(text)
    return _Part(f"<{tag}{attributes}>{escape(text)}</{tag}>", kind, text, width)


def _styled(character: str, alphabet: str) -> str:
    """A few letters were in Unicode before their alphabets, under shorter names."""
    name = re.sub("LATIN |GREEK |LETTER |LUNATE ", "", unicodedata.name(character, ""))
    for candidate in (f"MATHEMATICAL {alphabet} {name}", f"{alphabet.replace('FRAKTUR', 'BLACK-LETTER')} {name}"):
        with suppress(KeyError):
            return unicodedata.lookup(candidate)
    return character


def _attributes(node: Element) -> str:
    kept = "".join([f' {key}="{escape(value)}"' for key, value in node.items() if key in _ATTRIBUTES])
    return f'{kept} class="sign {node.get(_MARKED)}"' if node.get(_MARKED) else kept


def _width(tag: str, parts: list[_Part]) -> float:
    widths = [part.width for part in parts] or [0]
    if tag in ("mfrac", "mtable"):
        return max(widths) + 0.3
    if tag in _SCRIPTS:
        scripts = _SCRIPT * max(widths[1:], default=0)
        return widths[0] + scripts if tag.startswith("msu") else max(widths[0], scripts) + 0.2
    return sum(widths) + (1 if tag in ("msqrt", "mroot", "mtd") else 0)


def _part(node: Element, small: bool) -> _Part:
    tag = node.tag if node.tag in _TAGS else "mrow"
    if tag in _TOKENS and not len(node):
        return _token(tag, _text(node), _attributes(node) if node.attrib else "", small)
    if tag == "mspace":
        width = node.get("width", "")
        if not _SPACE.fullmatch(width):
            return _Part("", "space")
        return _Part(f'<mspace width="{width}"/>', "space", width=float(width.removesuffix("em")))
    if tag == "mrow" and len(node) == 1:
        return _part(node[0], small)
    font = tag == "mrow" and len(node) and node[0].get("mathvariant")
    if font and all(child.tag in ("mi", "mn") and child.get("mathvariant") == font for child in node):
        return _token("mi", "".join(map(_text, node)), _attributes(node[0]), small)
    if _is_fenced(node) and not any(inner.tag in _TALL or _text(inner) in _BIG for inner in node.iter()):
        for bracket in (node[0], node[-1]):  # or a mere subscript would make them grow
            bracket.set("stretchy", "false")
    if tag in _ROWS:
        parts = list(_spaced(_part(child, small) for child in node))
    else:
        parts = [_part(child, small or (tag in _SCRIPTS and i > 0)) for i, child in enumerate(node)]
    if tag in ("msub", "msubsup") and parts and parts[0].text in ("∑", "∏"):
        tag = "munder" if tag == "msub" else "munderover"
    markup = f"<{tag}{_attributes(node)}>{''.join([part.markup for part in parts])}</{tag}>"
    if tag in _SCRIPTS and parts:
        text = parts[0].text if parts[0].text in _CLOSING | _TIGHT | _RELATIONS else ""
        return _Part(markup, parts[0].kind, text, _width(tag, parts))
    return _Part(markup, "fenced" if _is_fenced(node) else "operand", width=_width(tag, parts))
