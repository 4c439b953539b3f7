"""The parts of a paper. Offsets count characters of the expanded text."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

from .tokens import SIGNS, Token, Tokens, argument_end, latex, outermost, unbraced

COMPARISONS = frozenset({"=", "<=", ">=", "<", ">", "!="})


class Kind(Enum):
    TEXT = "text"  # a section
    STATEMENT = "statement"
    ASSUMPTION = "assumption"
    DEFINITION = "definition"
    ALGORITHM = "algorithm"
    REMARK = "remark"  # or an example: nothing in it holds elsewhere
    PROOF = "proof"


class Role(Enum):
    """What the words around a formula make of it."""

    CLAIM = "claim"
    REASON = "reason"  # claimed in support of a step: "since ...", "where ..."
    DEFINITION = "definition"
    HYPOTHESIS = "hypothesis"  # "let", "suppose", "choose"
    CASE = "condition"  # "if", "when", "Case 2"
    RANGE = "range"  # "for all ..."
    GOAL = "goal"
    ASIDE = "alternative"  # denied, or one of several possibilities


@dataclass(eq=False)
class Block:
    kind: Kind
    name: str  # as the paper calls it, such as "Lemma"
    start: int
    end: int
    parent: Block | None = None
    title: str = ""
    labels: list[str] = field(default_factory=list)
    clauses: list[Clause] = field(default_factory=list)  # but for those of inner blocks
    statement: Block | None = None  # what a proof proves, or what a restatement repeats

    def __repr__(self) -> str:
        return f"{self.name} {self.labels[:1]}"


@dataclass(eq=False)
class Formula:
    """A display, or mathematics in the prose."""

    start: int
    end: int
    environment: str  # "$" in the prose
    block: Block

    @property
    def displayed(self) -> bool:
        return self.environment != "$"


_FONTS = re.compile(r"\\(math(bf|cal|bb|rm|sf|it|scr|frak|bbm|ds)|bm|boldsymbol|pmb|operatorname|bf|cal|rm|sf)")
_ACCENTS = re.compile(r"\\((wide)?(hat|tilde|bar|check)|overline|underline|vec|Vec|dot|ddot|breve|mathring)")
_LETTER = re.compile(
    r"[^\W\d_]|\\mathrm\{\w+\}|\\(ell|(var)?(alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|pi"
    r"|rho|sigma|tau|upsilon|phi|chi|psi|omega|Gamma|Delta|Theta|Lambda|Xi|Pi|Sigma|Upsilon|Phi|Psi|Omega))"
)


@dataclass(frozen=True, eq=False)
class Side:
    tokens: Tokens

    @cached_property
    def latex(self) -> str:
        return latex(self.tokens)

    @cached_property
    def letters(self) -> frozenset[str]:
        return frozenset(token.text for token in self.tokens if _LETTER.fullmatch(token.text))

    @cached_property
    def is_number(self) -> bool:
        return not self.letters and any(t.text.isdigit() or t.text == r"\infty" for t in self.tokens)

    @cached_property
    def head(self) -> str:
        """The letter, if this is one symbol with its scripts and arguments, as the left of a definition is."""
        tokens, at = unbraced(self.tokens), 0
        while at < len(tokens) and (_FONTS.fullmatch(tokens[at].text) or _ACCENTS.fullmatch(tokens[at].text)):
            at += 1
        end = argument_end(tokens, at)
        if at < len(tokens) and tokens[at].text == "{":
            is_word = all(token.text.isalpha() for token in tokens[at + 1 : end - 1])
            letter = latex(tokens[at + 1 : end - 1]) if is_word else Side(tokens[at:end]).inner_head
        else:
            letter = tokens[at].text if at < len(tokens) and _LETTER.fullmatch(tokens[at].text) else ""
        while end < len(tokens) and tokens[end].text in ("_", "^", "'"):
            end = end + 1 if tokens[end].text == "'" else argument_end(tokens, end + 1)
        rest = tokens[end:]
        is_operator = at > 0 and tokens[at - 1].text == r"\mathbb"
        return letter if not rest or (rest[0].text == "(" and not outermost(rest) and not is_operator) else ""

    @property
    def inner_head(self) -> str:
        return Side(self.tokens[1:-1]).head if len(self.tokens) > 2 else ""


@dataclass(eq=False)
class Clause:
    """A chain of relations. With no sign, it is a term that the text mentions."""

    sides: list[Side]
    signs: list[Token]
    formula: Formula
    start: int
    end: int
    lead: str = ""  # the words since the clause before
    trail: str = ""  # and those up to the next
    labels: list[str] = field(default_factory=list)
    continues: Clause | None = None  # whose last side is this one's first
    aside: bool = False  # written over a relation or under a brace
    antecedent: bool = False  # stands before an implication sign that draws no conclusion
    role: Role = Role.CLAIM
    sentence: int = 0

    def relation(self, index: int) -> str:
        return SIGNS[self.signs[index].text]

    @cached_property
    def letters(self) -> frozenset[str]:
        return frozenset().union(*(side.letters for side in self.sides))

    @property
    def latex(self) -> str:
        rest = "".join(f" {sign.text} {side.latex}" for sign, side in zip(self.signs, self.sides[1:], strict=True))
        return self.sides[0].latex + rest

    @property
    def is_condition(self) -> bool:
        """Whether this only gives a symbol's range, as `x > 0`, `1 \\le j \\le n - 1` and `t \\in T` do."""
        if not self.signs or self.relation(0) in (":=", "=:"):
            return False
        if self.relation(0) in ("in", "notin"):
            return bool(self.sides[0].head)
        is_short = all(side.is_number or len(side.tokens) <= 6 for side in self.sides)
        return is_short and any(side.head for side in self.sides)

    @property
    def has_defining_form(self) -> bool:
        return bool(self.signs) and self.relation(0) in ("=", ":=") and bool(self.sides[0].head) and not self.continues

    def __repr__(self) -> str:
        return f"{self.role.value}: {self.latex}"
