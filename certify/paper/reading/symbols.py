"""Deciding what a letter with its scripts is, and whether a bracket after it holds its arguments."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from certify.language.tree import Node, shape, walk

from ..declarations import Declared
from .expressions import Expr, Symbol, Unreadable, letter, numeral, shifted
from .usage import INDEX_LETTERS, Stem, Usage, is_index_like, is_plain_argument, name_of, peeled, stem, undoubted

_INDICATORS = frozenset({"I", "I_bf", "I_bb", "chi"})
_POINTS = frozenset({*"ghmuvwxyz", "theta"})
_ORDERS = re.compile(r"(O|O_cal|O_bb|o)(_tilde|_hat)?|O_tilde_cal|(Omega|Theta)(_tilde)?|poly(log)?")
_USUAL_FACTORS = re.compile(r"alpha|beta|gamma|delta|(var)?epsilon|eta|kappa|lambda|theta|[LnkcC]")
_GREEK_NAMES = re.compile(
    r"(var)?(alpha|beta|gamma|delta|epsilon|zeta|eta|theta|kappa|lambda|mu|nu|xi|rho|sigma|tau|omega)"
)


def is_word(name: str) -> bool:
    """Whether this is a name in upright letters, such as `max` or `diag`, and no letter."""
    first = name.split("_")[0]
    is_greek = _GREEK_NAMES.fullmatch(first.lower()) or first.lower().removeprefix("var") in ("pi", "phi", "psi", "chi")
    return len(first) > 1 and not is_greek and first not in ("ell", "iota", "upsilon")


class Symbols(ABC):
    """`usages` gives, for a name, the evidence to go by: the nearest first."""

    def __init__(self, usages: Callable[[str], Iterator[Usage]], declared: Declared, text: str) -> None:
        self.usages, self.declared, self.text = usages, declared, text
        self.doubts: list[str] = []
        self.spellings: dict[Symbol, str] = {}

    @abstractmethod
    def term(self, node: Node) -> Expr: ...

    @abstractmethod
    def items(self, node: Node) -> list[Expr]:
        """What commas, semicolons and bars part."""

    def quote(self, first: Node, last: Node | None = None) -> str:
        text = self.text[first.start : (last or first).end]
        depths = list(accumulate((brace == "{") - (brace == "}") for brace in re.findall(r"\\.|[{}]", text)))
        unopened = -min([0, *depths])  # a node's span leaves out braces that do not print
        return "{" * unopened + text + "}" * (unopened + (depths[-1] if depths else 0))

    def is_function(self, head: Node, bracket: Node) -> bool:
        found = stem(head)
        if found is None or self.declared.has("factor", found[0]):
            return False
        if found[0] in ("lambda", "sigma") and re.search(r"max|min", self.quote(head)):
            return any(name_of(part)[:1].isupper() for part in walk(bracket))
        if (
            found == ("Pi", True)
            or is_plain_argument(bracket)
            or self.declared.has("function", found[0])
            or _ORDERS.fullmatch(found[0])
        ):
            return True
        for usage in self.usages(found[0]):
            if found in usage.applied and found in usage.bare:
                self.doubts.append(f"`{self.quote(head)}` may be a function or a factor")
                return not _USUAL_FACTORS.fullmatch(found[0]) or found[1]
            if found in usage.applied or found in usage.bare:
                return found in usage.applied
        self.doubts.append(f"`{self.quote(head)}` may be a function or a factor")
        return not _USUAL_FACTORS.fullmatch(found[0].split("_")[0])

    def is_iterate(self, found: Stem) -> bool:
        """Whether the superscripts of this symbol are indices. That is the more general reading."""
        if self.declared.has("index", found[0]) or self.declared.has("power", found[0]):
            return self.declared.has("index", found[0])
        may_be_number = found[0] not in _POINTS or found in next(self.usages("")).powers
        if not may_be_number and any(found in usage.iterates for usage in self.usages(found[0])):
            return True
        is_raised = False
        for usage in self.usages(found[0]):
            if found in usage.iterates or ((found[0], False) in usage.iterates and found not in usage.unraised):
                return True
            if found in usage.powers:
                return False
            is_raised |= found in usage.raised
            if found in usage.unraised and (found in usage.raised or not is_raised):
                return False
        return is_raised and found != ("e", False) and not any(found in u.unraised for u in self.usages(found[0]))

    def varies(self, name: str) -> bool:
        """Whether a letter in a subscript is a variable, and not a part of the name as in `L_f`."""
        return name.split("_")[0] in INDEX_LETTERS or any(name in usage.letters for usage in self.usages(""))

    def label(self, name: str, lower: Node) -> str | None:
        """What a subscript adds to a name, if it is no index."""
        lower = undoubted(lower)
        if lower.kind == "name" and re.search(r"\\(math)?(rm|sf|tt)\b", self.text[max(lower.start - 1, 0) : lower.end]):
            return str(lower.value)
        parts = lower.parts if lower.kind in ("row", "list") else (lower,)
        if all(part.kind == "number" for part in parts):
            is_sequence = any(name in usage.sequences for usage in self.usages(name))
            return None if is_sequence else "_".join(str(part.value) for part in parts)
        if all(part.kind == "name" for part in parts):
            names = [str(part.value) for part in parts]
            is_spelled = lower.kind == "row" and len(names) > 2 and not set(names) <= set("ijkl")
            if is_spelled or not any(self.varies(name) for name in names):
                return "".join(names)
        if not any(part.kind in ("name", "number") for part in walk(lower)):
            return re.sub(r"\W", "", {"+": "plus", "-": "minus", "*": "star"}.get(self.quote(lower), self.quote(lower)))
        return None

    def indices(self, script: Node) -> list[Expr]:
        script = undoubted(script)
        if script.kind == "tuple" and script.value == "()":
            return [index for part in script.parts for index in self.indices(part)]
        if (
            script.kind == "row"
            and script.parts[0].kind != "number"
            and all(stem(p) or p.kind in ("number", "fault") for p in script.parts)
        ):
            return [self.term(part) for part in script.parts]
        return [shifted(item) for item in self.items(script)]

    def symbol(self, node: Node, bracket: Node | None = None, before_factor: bool = False) -> Expr:
        """A letter with its scripts and arguments. What is no part of the symbol, such as a power, is put around it."""
        base, scripts = peeled(node)
        lowers = [script.parts[1] for script in scripts if script.kind == "sub"]
        if name_of(base) in _INDICATORS and any(part.kind == "chain" for lower in lowers for part in walk(lower)):
            return Expr("indicator", None, (self.term(lowers[0]),))
        name, found = name_of(base), stem(node) or ("", False)
        if bracket is not None and not scripts and _ORDERS.fullmatch(name):
            if name in ("O", "O_cal") and len(bracket.parts) == 1:
                return Expr("order", None, (self.term(bracket.parts[0]),))
            raise Unreadable(f"`{self.quote(node)}(...)` hides a constant")
        lower: list[Expr] = []
        upper: list[Expr] = []
        outer: list[Node] = []
        for script in scripts:
            if script.kind == "sub":
                label = self.label(name_of(base), script.parts[1])
                name += "" if label is None else f"_{label}"
                lower += self.indices(script.parts[1]) if label is None else []
            elif script.kind == "mark" and script.value != "top":
                name += f"_{script.value}"
            elif script.kind == "^" and (label := self.upper_label(script.parts[1], bracket is not None)):
                name += f"_{label}"
            elif script.kind == "^" and not outer and self.is_index(found, script, bracket is not None, before_factor):
                upper += self.indices(script.parts[1])
            else:
                outer.append(script)
        arguments = [] if bracket is None else [item for part in bracket.parts for item in self.items(part)]
        symbol = Symbol(name, len(lower), len(upper), len(arguments))
        self.spellings.setdefault(symbol, self.quote(base if outer and len(outer) == len(scripts) else node))
        if outer and len(outer) < len(scripts):
            self.spellings[symbol] = re.sub(r"\^(\{.*\}|\\\w+|.)$", "", self.spellings[symbol])
        return self.scripted(self.constant(Expr("symbol", symbol, (*lower, *upper, *arguments))), outer)

    def upper_label(self, upper: Node, is_applied: bool) -> str:
        upper = undoubted(upper)
        if upper.kind == "name" and is_word(upper.value):
            return str(upper.value)
        if upper.kind == "row" and len(upper.parts) > 2 and all(p.kind == "name" for p in upper.parts):
            names = [str(part.value) for part in upper.parts]
            return "".join(names) if all(len(n) == 1 for n in names) and not all(map(self.varies, names)) else ""
        if is_applied and self.quote(upper) == "-1":
            return "inverse"
        return re.sub(r"\W", "", str(upper.value)) if upper.kind == "opaque" and not upper.parts else ""

    def is_index(self, found: Stem, script: Node, is_applied: bool, before_factor: bool) -> bool:
        upper = undoubted(script.parts[1])
        if script.value == "label":
            inner = upper.parts[0] if len(upper.parts) == 1 else None
            return inner is None or inner.kind == "number" or is_index_like(inner) or stem(inner) is not None
        if upper.kind == "list" or (is_applied and upper.kind != "number") or self.quote(upper) == "0":
            return True
        if self.quote(upper) == "T" and before_factor:
            return False
        return (
            upper.kind in ("number", "name") or is_index_like(upper) or stem(upper) is not None
        ) and self.is_iterate(found)

    def constant(self, expr: Expr) -> Expr:
        """e and pi are the numbers, unless the letter has another use here."""
        name = expr.value.name
        if name == "Gamma" and expr.value == Symbol("Gamma", arity=1):
            self.doubts.append(r"`\Gamma` is read as the Gamma function")
            return Expr("function", "gamma", expr.parts)
        if expr.parts or name not in ("e", "pi") or self.declared.has("scalar", name):
            return expr
        if name in next(self.usages("")).defined:
            return expr
        if name == "pi":
            is_number = re.search(r"\d\\pi|\\pi\^\{?2|\{\\pi\}|\\pi/|/\\pi|\\sqrt\{\\pi", self.text)
            return Expr("constant", name) if is_number else expr
        is_taken = any((name, False) in usage.applied | usage.iterates for usage in self.usages(""))
        return Expr("constant", name) if "e^" in self.text or not is_taken else expr

    def scripted(self, expr: Expr, scripts: Sequence[Node]) -> Expr:
        """Scripts on what is no letter, or that are no part of its name."""
        for script in scripts:
            inner = undoubted(script.parts[-1])
            spelled = self.quote(inner)
            if script.kind == "mark" and script.value in ("plus", "minus"):
                spelled = "+" if script.value == "plus" else "-"
            if script.kind != "^" and spelled in ("+", "-"):
                part = expr if spelled == "+" else Expr("neg", None, (expr,))
                expr = Expr("function", "max", (part, numeral(0)))
            elif script.kind == "mark":
                is_top = script.value in ("top", "prime")
                expr = Expr("top" if is_top else "unknown", script.value, (expr,))
            elif script.kind == "sub":
                indices = self.indices(inner)
                if expr.kind == "bars" and len(indices) == 1 and is_index_like(inner):  # bars act on each entry
                    expr = expr.with_parts((Expr("entry", "entry", (*expr.parts, *indices)),))
                else:
                    expr = Expr("entry" if len(indices) == 1 else "unknown", "entry", (expr, *indices))
            elif spelled == "T":
                expr = Expr("top", "T", (expr,))
            else:
                expr = Expr("^", None, (expr, self.term(inner)))
        return expr

    def opaque(self, node: Node) -> Expr:
        """Notation that is known only by its spelling. It depends on each of its letters."""
        names: list[str] = []
        for part in walk(node):
            if part.kind == "name":
                names.append(part.value)
            elif part.kind == "opaque" and not part.parts:
                names += re.findall(r"(?<![\\A-Za-z])[A-Za-z](?![A-Za-z])|(?<=\\)[a-z]+", str(part.value))
        varying = [name for name in dict.fromkeys(names) if self.varies(name)]
        expr = Expr("opaque", Spelled(self.quote(node), shape(node)), tuple(map(letter, varying)))
        return expr


class Spelled:
    """The text of opaque notation. Two are equal if they are written alike but for spacing and braces."""

    def __init__(self, latex: str, key: object) -> None:
        self.latex, self.key = latex, repr(key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Spelled) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return self.latex
