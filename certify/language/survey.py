"""What can be told of a claim's names before any formula of it is read."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence

from .errors import Source
from .latex.names import GREEK, LETTERS, is_wordlike
from .meanings import spelled_out
from .notation import CONSTANTS
from .setting import Setting
from .tree import Node, bound_names, number_set, scripted, shape, unbound, unscripted, walk

_GREEK_WORD = "|".join(sorted({*LETTERS, "eps"}, key=len, reverse=True))
_FACTOR = re.compile(rf"(?:{_GREEK_WORD}|[A-Za-z{''.join(GREEK)}])[0-9₀-₉]*")


def surveyed(nodes: Sequence[Node], declared: Collection[str]) -> Setting:
    setting = Setting(declared, is_claim=True)
    brackets: defaultdict[str, set[Hashable]] = defaultdict(set)
    for position, root in enumerate(nodes):
        setting.unbound.update(unbound(root))
        prefixes: set[int] = set()  # the places of the names that may act on what follows them
        for node in walk(root):
            symbol = scripted(node)
            if symbol and symbol.name:
                setting.taken.add(symbol.name)
                if node.start not in prefixes:
                    setting.numbers.add(symbol.name)
            elif node.kind in ("call", "entry"):
                prefixes.add(node.parts[0].start)
            elif node.kind == "row":
                for head, following in zip(node.parts, map(unscripted, node.parts[1:]), strict=False):
                    is_bracket = following.kind == "tuple" and following.value in ("()", "[]", "{}")
                    if is_bracket or (head.value == "Delta" and following.kind == "name"):
                        prefixes.add(head.start)
                    if is_bracket and (symbol := scripted(head)) and symbol.name:
                        brackets[symbol.name].add(shape(following))
            elif node.kind == "^" and number_set(node):
                exponent = node.parts[1]
                setting.named_sizes += [(position, n) for n in (exponent.parts if exponent.kind == "*" else [exponent])]
            elif node.kind == "over" and (last := _last_index(node)):
                setting.last_indices.append(last)
    setting.taken -= {"P", "N"}.difference(setting.numbers, declared)  # as in P(A) and N(0, 1)
    setting.functions = {name for name, shapes in brackets.items() if len(shapes) > 1 and name.lower() != "c"}
    return setting


def index_sets(nodes: Sequence[Node]) -> list[str]:
    """The names that stand after `in`, as the S of a sum over i in S."""
    chains = [node for root in nodes for node in walk(root) if node.kind == "chain" and node.value[-1].kind == "in"]
    return [
        chain.parts[-1].value for chain in chains if chain.parts[-1].kind == "name" and not number_set(chain.parts[-1])
    ]


def _last_index(node: Node) -> Node | None:
    """The upper limit of a sum that starts at 1."""
    _, lower, upper = node.parts
    condition = lower.parts[-1] if lower.kind == "list" else lower
    if node.value not in ("sum", "product") or condition.kind != "chain":
        return None
    first, *_, last = condition.parts
    if upper.kind != "nothing":
        return upper if last.value == 1 and upper.kind != "builtin" else None
    if last.kind == "tuple" and last.value == "[]" and len(last.parts) == 1:
        return last.parts[0]
    return last if first.value == 1 and condition.value[-1].kind == "<=" else None


def refuse_products(source: Source, root: Node, setting: Setting, declared: Collection[str]) -> None:
    """In plain text letters in a row are one name. Refuse an undeclared one that could as well be a product."""
    spelled = {spelled_out(name) for name in declared}
    bound = {name for node in walk(root) for name in bound_names(node)}
    for node in walk(root):
        name = node.value if node.kind == "name" else ""
        if len(name) < 2 or name not in setting.numbers or name in bound or name in CONSTANTS:
            continue
        stem, mark, rest = name.partition("_")
        factors = _FACTOR.findall(stem.rstrip("'"))
        if len(factors) < 2 or "".join(factors) != stem.rstrip("'") or spelled_out(name) in spelled:
            continue
        factors[-1] += stem[len(stem.rstrip("'")) :] + mark + rest
        if _is_product(stem, factors, setting.numbers) and name.lower() not in ("inf", "oo", "nan"):
            fix = f"write {'*'.join(factors)}, or declare the name: --var {name}"
            raise source.two_readings(node.start, "*".join(factors), f"one variable `{name}`", fix)


def _is_product(stem: str, factors: Sequence[str], names: Collection[str]) -> bool:
    """A word such as `risk` is a name, unless each of its letters is a variable as well."""
    if all(factor in names or factor in CONSTANTS for factor in factors) or not stem.isascii():
        return True
    letters = re.sub(r"[\d']", "", stem)
    if len(factors) == 2:  # `mun`, `x1x2` and `nt`, but not `KL`
        return letters not in ("KL", "TV") and (len(letters) != 3 or not is_wordlike(letters) or factors[0] in names)
    return len(letters) == len(factors) <= 4 and not is_wordlike(letters) and not letters.isupper()
