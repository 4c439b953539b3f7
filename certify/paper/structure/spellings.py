"""One spelling for what authors write in many ways: operators in italics, home-made transposes, words as names."""

from __future__ import annotations

import re

from .tokens import Token, Tokens, argument_end, latex

_OPERATORS = {name: "\\" + name for name in ("exp", "log", "ln", "max", "min", "sup", "inf", "sin", "cos", "Pr")}
_NAMES = "Tr tr trace Var var Cov cov KL TV diag sign sgn rank det prox proj dist Reg vol supp poly"
_OPERATORS |= {name: rf"\mathrm{{{name}}}" for name in _NAMES.split()}
_WORD = re.compile(r"[A-Za-z](?=[a-z]*[aeiou])[a-z]{3,}")
_RUNS = {r"\mathbb{V}\mathrm{ar}": r"\mathrm{Var}", r"\mathbb{C}\mathrm{ov}": r"\mathrm{Cov}"}
_RUNS |= {
    r"\mathbb{V}ar": r"\mathrm{Var}",
    r"\mathbb{P}r": r"\Pr",
    r"\mathbf{Pr}": r"\Pr",
    r"\mathbf{Var}": r"\mathrm{Var}",
}
_RUNS |= {rf"\{font}{{E}}": r"\mathbb{E}" for font in ("mathbf", "mathsf")}
_RUN_STARTS = frozenset({r"\mathbb", r"\mathbf", r"\mathsf"})
_INFIX = {r"\bigcap": r"\cap", r"\bigcup": r"\cup"}


def respelled(tokens: Tokens) -> list[Token]:
    kept: list[Token] = []
    at = 0
    while at < len(tokens):
        text, end = _respelling(tokens, at)
        kept.append(tokens[at]._replace(text=text))
        at = end
    return kept


def _respelling(tokens: Tokens, at: int) -> tuple[str, int]:
    """The text for the tokens from here on, and where they end."""
    token = tokens[at]
    before = tokens[at - 1].text if at else ""
    if token.kind != "plain":
        return token.text, at + 1
    if token.text == "^":
        end = argument_end(tokens, at + 1)
        script = latex(tokens[at + 1 : end])
        is_upright = re.fullmatch(r"\{*\\(mathsf|mathrm|sf|rm|mathtt) ?\{?T\}*", script)
        if is_upright or (re.search(r"\\(top|intercal)\b", script) and not re.search(r"-|\*|\(", script)):
            return r"^{\top}", end
    elif token.text in _RUN_STARTS:
        for end in range(at + 9, at + 3, -1):
            if end <= len(tokens) and (run := latex(tokens[at:end])) in _RUNS:
                return _RUNS[run], end
    elif token.text in (r"\cup", r"\cap") and at + 1 < len(tokens) and tokens[at + 1].text == "_":
        return token.text.replace("\\", r"\big"), at + 1
    elif token.text in _INFIX and at + 1 < len(tokens) and tokens[at + 1].text not in ("_", "^") and before:
        return _INFIX[token.text], at + 1
    elif token.text.isascii() and token.text.isalpha() and before not in ("_", "^") and not before.isalpha():
        return _word(tokens, at)
    return token.text, at + 1


def _word(tokens: Tokens, at: int) -> tuple[str, int]:
    """Letters that touch are a product, unless they spell an operator before its argument, or a long word."""
    end = at + 1
    while end < len(tokens) and tokens[end].text.isalpha() and tokens[end].start == tokens[end - 1].end:
        end += 1
    word = "".join(token.text for token in tokens[at:end])
    is_argument = (
        at > 1 and tokens[at - 1].text == "{" and tokens[at - 2].text.startswith(("\\math", "\\operator", "_", "^"))
    )
    if is_argument or (at and tokens[at - 1].text in (r"\rm", r"\sf", r"\tt", r"\bf", r"\it")):
        return tokens[at].text, at + 1
    if word in _OPERATORS and end < len(tokens) and (tokens[end].kind == "open" or tokens[end].text == "_"):
        return _OPERATORS[word], end
    return (rf"\mathrm{{{word}}}", end) if _WORD.fullmatch(word) else (tokens[at].text, at + 1)
