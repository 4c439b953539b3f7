"""How a plain name such as `beta_hat_1` is spelled in LaTeX, in both directions."""

import re
import unicodedata
from collections.abc import Collection

from ..notation import CALLED

_GREEK_WORDS = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
GREEK = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK_WORDS.split(), strict=True))
VARIANTS = {f"var{word}": word for word in ("epsilon", "phi", "theta", "rho", "sigma", "kappa", "pi")}
LETTERS = frozenset({*GREEK.values(), *VARIANTS, "ell"})  # the commands that are one letter
ACCENTS = {
    **{accent: accent for accent in ("hat", "tilde", "bar", "check", "breve", "dot", "vec", "underline")},
    **{"widehat": "hat", "widetilde": "tilde", "overline": "bar"},
}
FONTS = {"mathcal": "cal", "mathscr": "scr", "mathfrak": "frak", "mathbb": "bb"} | dict.fromkeys(
    ("mathbf", "boldsymbol", "bm"), "bf"
)
SUBSCRIPTS = {"+": "plus", "-": "minus", "*": "ast", r"\star": "ast", r"\infty": "inf"}

_ABBREVIATIONS = ("eps", "KL", "TV", "std", "mse", "snr", "lhs", "rhs", "cdf", "pdf")
_WRAPPERS = {word: command for command, word in reversed([*ACCENTS.items(), *FONTS.items()])}
_MARKS = {"prime": r"\prime", "star": "*"}
_SIGNS = {word: sign for sign, word in SUBSCRIPTS.items()}
_ESCAPES = {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim ", " ": r"\ "} | {c: "\\" + c for c in "_{}$%&#"}


def canonical(name: str) -> str:
    """One spelling for names that a paper would print alike: `σ₁`, `sigma1` and `sigma_1` give `sigma_1`."""
    name = "".join(GREEK.get(c, c) for c in unicodedata.normalize("NFKC", name))
    return re.sub(r"(?<=[A-Za-z])(?=\d)", "_", name)


def literal(name: str, font: str = "mathrm") -> str:
    """The name letter for letter, with nothing in it that LaTeX would act on."""
    return rf"\{font}{{{''.join(_ESCAPES.get(c, c) for c in name)}}}"


def _word(word: str) -> str:
    if word in LETTERS or word == "eps":
        return r"\varepsilon" if word == "eps" else "\\" + word
    return word if len(word) == 1 or word.isdigit() else literal(word)


def typeset(name: str) -> str:
    """The name as a paper would print it."""
    spelling = canonical(name)
    if spelling == "pi" or not re.fullmatch(r"[A-Za-z]+(_[A-Za-z0-9]+)*'*", spelling):
        return literal(name, "mathit")  # a variable called pi must not look like the number
    base, *parts = spelling.rstrip("'").split("_")
    text, marks = _word(base), [r"\prime"] * spelling.count("'")
    while parts and parts[0] in _WRAPPERS and (len(base) == 1 or text[1:] in LETTERS or parts[0] in ACCENTS):
        text = rf"\{_WRAPPERS[parts.pop(0)]}{{{text}}}"
    while parts and parts[-1] in _MARKS:
        marks.insert(0, _MARKS[parts.pop()])
    if parts:
        subscript = ",".join(_SIGNS.get(part) or _word(part) for part in parts)
        text += "_{" + re.sub(",?([-+]),?", r"\1", subscript) + "}"
    return f"{{{text}^{{{''.join(marks)}}}}}" if marks else text


def alike(name: str, known: Collection[str]) -> list[str]:
    """The names that a paper would print as this one, by the closest kind of match that finds any."""
    if name in known:
        return [name]
    stem, mark, rest = name.partition("_")
    spellings = [name]
    if stem in VARIANTS:
        spellings.append(VARIANTS[stem] + mark + rest)
    if stem.endswith("epsilon"):
        spellings.append("eps" + mark + rest)
    if "_bf" in name:
        spellings.append(name.replace("_bf", "", 1))
    for wanted in map(canonical, spellings):
        if found := sorted({other for other in known if canonical(other).replace("'", "_prime") == wanted}):
            return found
    return []


def is_wordlike(run: str) -> bool:
    """Whether letters in a row, such as `eps`, `risk` or `c1`, are as likely one name as a product."""
    if run in LETTERS or run in CALLED or run in _ABBREVIATIONS or not run.isalpha():
        return True
    is_pronounceable = len(run) > 2 and bool(re.search("[aeiou]", run.lower())) and list(run) != sorted(run)
    return is_pronounceable or len(set(run)) < len(run)  # a product would be written with a power
