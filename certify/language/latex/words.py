"""Letters in a row are a product in TeX. In a single formula they are joined if they can only be meant as one name."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from ..notation import CALLED, OPERATOR_NAMES
from .cursor import Cursor
from .names import LETTERS, is_wordlike

_CALLS = frozenset({*CALLED, *OPERATOR_NAMES, "Bernoulli", "Bern"})


class Vocabulary(NamedTuple):
    is_declared: Callable[[str], bool]
    is_closed: bool  # whether only the declared names exist

    def gather(self, cursor: Cursor) -> None:
        first, before = cursor.peek(), cursor.pieces[max(cursor.at - 2, 0) : cursor.at]
        if before and before[-1].kind == "letter" and not first.spaced and before[0].text not in ("_", "^"):
            return
        run = word = cursor.touching()
        while cursor.peek(len(word)).text == "_" and (more := cursor.touching(len(word) + 1)):
            word = f"{word}_{more}"
        is_declared = self.is_declared(word) and not re.fullmatch("._.", word)
        if not is_declared and (self.is_closed or not re.fullmatch("[^_]+_[A-Za-z]{2,}", word)):
            word = run
        if len(word) == 1:
            return
        after = cursor.peek(len(word)).text, cursor.peek(len(word) + 1)
        is_call = word in _CALLS and after[0] in ("()", "[]") and not all(map(self.is_declared, word))
        is_outer_product = (
            len(word) == 2 and after[0] == "^" and (after[1].inside or after[1:])[0].text in (r"\top", "T")
        )
        stem, _, subscript = word.partition("_")
        if self.is_declared(word):
            is_doubtful = all(map(self.is_declared, word))
        else:
            is_doubtful = not (self.is_closed or is_call or is_outer_product) and bool(subscript or is_wordlike(word))
            is_doubtful = is_doubtful and not all(map(self.is_declared, word.replace("_", "")))
        if is_doubtful:
            product = rf"{stem}_{subscript[0]} \cdot {subscript[1:]}" if subscript else r" \cdot ".join(word)
            name = "\\" + word if word in LETTERS or word in CALLED else rf"\mathrm{{{word}}}"
            raise cursor.source.two_readings(first.start, product, rf"{stem}_{{{subscript}}}" if subscript else name)
        if is_call or self.is_declared(word):
            cursor.replace(len(word), [first._replace(kind="word", text=word, end=cursor.peek(len(word) - 1).end)])
