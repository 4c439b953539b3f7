"""Cutting formulas into chains. The result is one sequence of clauses, each with the words that lead up to it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .blocks import Outline, inline_end
from .decorations import Undecorated
from .model import Clause, Formula, Side
from .spellings import respelled
from .tokens import CONNECTIVES, OPERATORS, SIGNS, Token, Tokens, latex, outermost, tokenize

NEW_BLOCK = " .\n\n"  # stands in the words where a block starts or ends
_DOTS = frozenset([r"\dots", r"\ldots", r"\cdots", r"\dotsc", r"..."])
_INLINE = re.compile(r"\\\(|\$|\\.", re.DOTALL)
_SEPARATORS = frozenset(",;.:")


def _has_sign(tokens: Tokens) -> bool:
    return any(token.kind == "sign" for token in outermost(tokens))


def _is_open(tokens: Tokens) -> bool:
    """Whether these tokens end in the middle of a formula."""
    if len(tokens) > 1 and tokens[-2].text in ("^", "_"):
        return False
    return not tokens or tokens[-1].kind == "sign" or tokens[-1].text in OPERATORS | {"^", "_"}


def _depths(tokens: Tokens) -> list[int]:
    """How deep each token lies. If the brackets do not balance, an aligned relation starts afresh."""
    is_broken = sum((token.kind == "open") - (token.kind == "close") for token in tokens) != 0
    depth, depths = 0, []
    for at, token in enumerate(tokens):
        if is_broken and token.kind == "sign" and at and tokens[at - 1].text == "&":
            depth = 0
        depth += token.kind == "open"
        depths.append(depth + (at > 0 and tokens[at - 1].text in ("^", "_")))
        depth = max(0, depth - (token.kind == "close"))
    return depths


def _pieces(tokens: Tokens) -> Iterator[Token | list[Token]]:
    """Stretches of mathematics, and between them each token that may part two formulas."""
    piece: list[Token] = []
    inner_rows = 0
    for at, (token, depth) in enumerate(zip(tokens, _depths(tokens), strict=True)):
        is_decimal = token.text == "." and at + 1 < len(tokens) and tokens[at + 1].text.isdigit()
        parts = token.kind in ("row", "gap", "words") or token.text in _SEPARATORS or token.text in CONNECTIVES
        inner_rows += token.text.startswith(r"\begin{") - token.text.startswith(r"\end{")
        if token.kind in ("label", "tag") or (depth == 0 and not is_decimal and (parts or token.text == "&")):
            yield from ([piece] if piece else [])
            yield token
            piece = []
        elif token.kind == "row" and inner_rows:
            piece.append(token._replace(kind="plain", text="\\\\"))
        elif token.kind not in ("row", "gap") and (token.text != "&" or inner_rows):
            piece.append(token._replace(kind="plain") if depth and token.kind == "sign" else token)
    yield from ([piece] if piece else [])


def _without_outer_array(tokens: list[Token]) -> list[Token]:
    """An array, or a system behind a brace, that holds all of a display is only its alignment."""
    solid = [token for token in tokens if token.kind != "label" and token.text not in _SEPARATORS]
    skipped = 1 if solid and solid[0].text == r"\{" else 0
    if len(solid) < 3 or solid[skipped].text not in (r"\begin{array}", r"\begin{cases}"):
        return tokens
    if not solid[-1].text.startswith(r"\end{"):
        return tokens
    first = tokens.index(solid[skipped]) + 1
    if solid[skipped].text == r"\begin{array}":
        first = next((at + 1 for at in range(first, len(tokens)) if tokens[at].text == "}"), first)
    return [
        token for at, token in enumerate(tokens) if token is not solid[-1] and (at >= first or token.kind == "label")
    ]


class Chains:
    def __init__(self, outline: Outline) -> None:
        self.text = outline.text
        self.clauses: list[Clause] = []
        self.words = ""
        self.last_displayed: Clause | None = None
        at = outline.start
        for start, end, formula in outline.marks:
            self.words += self.text[at:start]
            if formula is None:
                self.words += NEW_BLOCK
            else:
                self.formula(formula)
            at = max(at, end)
        self.words += self.text[at : outline.end]
        for clause, following in zip(self.clauses, [*(c.lead for c in self.clauses[1:]), self.words], strict=False):
            clause.trail = following

    def prose(self, token: Token, around: Formula) -> None:
        """Words inside a display, which may hold formulas of their own."""
        at = start = token.start
        while found := _INLINE.search(self.text, at, token.end):
            at = found.end()
            if found[0] in ("$", r"\("):
                end = inline_end(self.text, at, token.end) if found[0] == "$" else self.text.find(r"\)", at, token.end)
                if end is not None and end >= 0:
                    self.words += " " + self.text[start : found.start()]
                    self.formula(Formula(at, end, "$", around.block))
                    at = start = end + len(found[0])
        self.words += f" {self.text[start : token.end]} "

    def formula(self, formula: Formula) -> None:
        try:
            plain = Undecorated(respelled(tokenize(self.text, formula.start, formula.end)))
        except RecursionError:
            return
        first = len(self.clauses)
        _Formula(self, formula).read(list(_pieces(_without_outer_array(plain.tokens))))
        own = [clause for clause in self.clauses[first:] if clause.formula is formula]
        for term, note in plain.braces:
            self.aside(_braced(term, note), formula, own)
        for note in plain.notes:
            self.aside(note, formula, own)

    def aside(self, tokens: Tokens, formula: Formula, beside: list[Clause]) -> None:
        pieces = [piece for piece in _pieces(tokens) if isinstance(piece, list)]
        if len(pieces) == 1 and _has_sign(pieces[0]) and beside:
            clause = _chain(pieces[0], formula)
            clause.aside = True
            if all(side.tokens for side in clause.sides):
                self.clauses.append(clause)
                formula.block.clauses.append(clause)

    def add(self, clause: Clause) -> None:
        clause.lead, self.words = self.words, ""
        self.clauses.append(clause)
        clause.formula.block.clauses.append(clause)


def _braced(term: Tokens, note: Tokens) -> Tokens:
    """What a brace says of its term: a bound, or its name."""
    if not term or not note:
        return []
    if note[0].kind == "sign":
        sign = note[0]._replace(text="=:") if SIGNS[note[0].text] == ":=" else note[0]
        return [*term, sign, *note[1:]]
    return [*term, Token("sign", "=:", note[0].start, note[0].start), *note] if Side(note).head else []


def _chain(tokens: Tokens, formula: Formula) -> Clause:
    sides: list[list[Token]] = [[]]
    signs: list[Token] = []
    for token in tokens:
        if token.kind != "sign":
            sides[-1].append(token)
        elif sides[-1] or not signs:  # a sign repeated after a line break counts once
            signs.append(token)
            sides.append([])
    return Clause([Side(side) for side in sides], signs, formula, tokens[0].start, tokens[-1].end)


class _Formula:
    """Joins the pieces of one formula into chains."""

    def __init__(self, chains: Chains, formula: Formula) -> None:
        self.chains, self.formula = chains, formula
        self.tokens: list[Token] = []  # of the chain that is being gathered
        self.main: Clause | None = None  # the last chain that started a row
        self.pending: list[Token] = []  # remarks between its rows
        self.starts_row = True
        self.labels: list[str] = []

    def read(self, pieces: list[Token | list[Token]]) -> None:
        pieces = _enumerations(pieces)
        between: list[Token] = []
        for at, piece in enumerate(pieces):
            if not isinstance(piece, list):
                between.append(piece)
                continue
            if self.tokens and self.joins(between, piece, pieces[at + 1 :]):
                self.labels += [token.text for token in between if token.kind == "label"]
                remarks = [token for token in between if token.kind in ("words", "tag")]
                self.pending += remarks
            else:
                self.finish(between)
                self.pending = []
            self.tokens += piece
            between = []
        self.finish(between)
        if self.labels and self.main:
            self.main.labels += self.labels

    def joins(self, between: Tokens, piece: Tokens, later: list[Token | list[Token]]) -> bool:
        if any(token.text in CONNECTIVES for token in between):
            return False
        breaks_row = any(token.kind == "row" for token in between)
        if sum(token.kind == "row" for token in between) > 1 and any(token.kind == "words" for token in between):
            return piece[0].text in ("+", r"\cdot", r"\times") or _is_open(self.tokens)  # \intertext
        if breaks_row and not self.starts_row and self.main:  # a remark ends with its row
            return _is_open(self.tokens)
        if piece[0].kind == "sign" or piece[0].text in OPERATORS - {"-"} or _is_open(self.tokens):
            return True
        if any(token.kind == "words" or token.text in _SEPARATORS for token in between):
            return piece[0].text == "-" and breaks_row and not _row_has_sign(piece, later)
        if not _has_sign(self.tokens):
            return True
        if breaks_row:
            is_indented = any(token.text == "&" for token in between[max(_last_row(between), 0) :])
            return not _row_has_sign(piece, later) or (piece[0].text == "-" and is_indented)
        is_bracketed = piece[0].text in ("(", "[") and not outermost(piece)
        is_remark = is_bracketed or piece[0].text.endswith("ref") or piece[0].text.startswith(r"\mathrm{")
        return not is_remark and not _row_has_sign(piece, later)

    def finish(self, between: Tokens) -> None:
        """End the chain that is being gathered, and pass on the words that follow it."""
        chains = self.chains
        if self.tokens:
            self.close(_chain(self.tokens, self.formula))
            for token in self.pending:
                self.remark(token)
            self.starts_row = False
        self.tokens = []
        for token in between:
            if token.kind == "row":
                self.starts_row = True
            elif token.kind == "label":
                (self.main.labels if self.main and not self.starts_row else self.labels).append(token.text)
            elif token.kind in ("words", "tag"):
                self.remark(token)
            elif token.text != "&":
                chains.words += CONNECTIVES.get(token.text, token.text) + " "

    def remark(self, token: Token) -> None:
        if token.kind == "tag" and self.main:
            self.main.labels.append(f"({token.text})")
        self.chains.words += " by " if token.kind == "tag" else ""
        self.chains.prose(token, self.formula)

    def _goes_on(self, before: Clause, clause: Clause) -> bool:
        """Whether this display only finishes the last side of the one before."""
        first, last = clause.sides[0].tokens, before.sides[-1].tokens
        is_adjacent = (
            self.formula.displayed and before is self.chains.clauses[-1] and not self.chains.words.strip(" \n,")
        )
        if not is_adjacent or not first or not last or clause.continues:
            return False
        return first[0].text in OPERATORS - {"-"} or _is_open(last) or (first[0].text == "-" and not clause.signs)

    def close(self, clause: Clause) -> None:
        chains = self.chains
        before = self.main or chains.last_displayed
        if (
            not clause.sides[0].tokens
            and before
            and self.formula.displayed
            and before.formula.block is self.formula.block
        ):
            clause.sides[0], clause.continues = before.sides[-1], before
        if before and self.main is None and self._goes_on(before, clause):
            before.sides[-1] = clause.sides[0] = Side([*before.sides[-1].tokens, *clause.sides[0].tokens])
            clause.continues = before
        chains.add(clause)
        is_main = self.starts_row or self.main is None or not (clause.is_condition or not clause.signs)
        if self.formula.displayed and is_main and (clause.signs or self.main is None):
            if self.main and not self.main.labels and not self.formula.environment.startswith(("align", "eqnarray")):
                clause.labels = self.main.labels  # one number serves all the rows
            self.main = chains.last_displayed = clause
            clause.labels += self.labels
            self.labels = []


def _last_row(between: Tokens) -> int:
    return max((at for at, token in enumerate(between) if token.kind == "row"), default=-1)


def _row_has_sign(piece: Tokens, later: list[Token | list[Token]]) -> bool:
    """Whether a relation comes in this piece, or after it with only alignment between."""
    for other in [list(piece), *later]:
        if isinstance(other, list):
            if _has_sign(other):
                return True
        elif other.text != "&" and other.kind not in ("gap", "label"):
            break
    return False


def _enumerations(pieces: list[Token | list[Token]]) -> list[Token | list[Token]]:
    """With `i = 1, \\dots, n` as a membership, and `a, b > 0` as `a > 0, b > 0`."""
    result: list[Token | list[Token]] = []
    at = 0
    while at < len(pieces):
        items = _listed(pieces, at)
        if len(items) < 2:
            result.append(pieces[at])
            at += 1
            continue
        comma = items[0][-1]._replace(kind="plain", text=",")
        signed = [index for index, item in enumerate(items) if _has_sign(item)]
        sign = next((token for item in items for token in item if token.kind == "sign"), comma)
        if signed[:1] == [0] and sign.text == "=" and 1 not in signed:
            count = signed[1] if len(signed) > 1 else len(items)
            cut = items[0].index(sign)
            members = [token for item in [items[0][cut + 1 :], *items[1:count]] for token in [comma, *item]][1:]
            opening, closing = sign._replace(kind="open", text=r"\{"), members[-1]._replace(kind="close", text=r"\}")
            if len(latex(members)) < 60 and Side(items[0][:cut]).head:
                result.append([*items[0][:cut], sign._replace(text=r"\in"), opening, *members, closing])
                at += 2 * count - 1
                continue
        if signed and signed[0] > 0 and all(Side(item).head or item[0].text in _DOTS for item in items[: signed[0]]):
            last = items[signed[0]]
            cut = last.index(sign)
            if Side(last[:cut]).head and sign.text != "=":
                for item in items[: signed[0]]:
                    result += [[*item, *last[cut:]], comma] if item[0].text not in _DOTS else []
                at += 2 * signed[0]
        result.append(pieces[at])
        at += 1
    return result


def _listed(pieces: list[Token | list[Token]], at: int) -> list[list[Token]]:
    """The stretches from here on that only commas part."""
    items: list[list[Token]] = []
    while at < len(pieces) and len(items) < 20 and isinstance(piece := pieces[at], list):
        items.append(piece)
        after = pieces[at + 1] if at + 1 < len(pieces) else None
        if not isinstance(after, Token) or after.text != ",":
            break
        at += 2
    return items
