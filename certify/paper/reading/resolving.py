"""From the tree of a side to its expression: rows become products and applications, and operators get their ranges."""

from __future__ import annotations

import re
from collections.abc import Sequence

from certify.kernel.terms import UNARY
from certify.language.tree import Node, mentions, walk

from .expressions import Expr, Unreadable, all_of, free_letters, is_letter, letter, numeral, substituted
from .ranges import Ranges, has_relation
from .usage import is_about_sets, is_plain_argument, peeled, round_bracket, stem, tree

_CELL = r"(?:(?!\\\\)[^&])*"
_TWO_CASES = re.compile(
    rf"\\begin\{{d?cases\}}(?P<first>{_CELL})&(?P<condition>{_CELL})\\\\(?P<second>{_CELL})&{_CELL}(?:\\\\)?\\end\{{d?cases\}}"
)
_AVERAGES = {"E": "mean", "Pr": "probability", "Var": "variance"}
_LETTER_OPERATORS = {"E": "E", "E_bf": "E", "E_bb": "E", "P": "Pr", "P_bf": "Pr", "P_bb": "Pr", "V_bb": "Var"}
_LETTER_OPERATORS |= dict.fromkeys(("I", "I_bf", "I_bb", "chi", "ind", "Ind"), "indicator")


class Resolver(Ranges):
    def term(self, node: Node) -> Expr:
        kind, parts = node.kind, node.parts
        if kind in ("doubt", "loose", "fault"):
            inner = self.term(parts[0])
            if kind == "doubt" or (kind == "loose" and inner.kind == "row"):
                self.doubts.append(f"it has two readings: {node.value[0]} and {node.value[1]}")
            return inner
        if stem(node):
            return self.symbol(node)
        if kind == "number":
            return numeral(node.value)
        if kind == "builtin" and node.value in ("e", "pi", "infinity"):
            return Expr("constant", node.value)
        if kind in ("+", "-", "neg", "/", "and", "or", "not"):
            return Expr(kind, None, tuple(map(self.term, parts)))
        if kind == "*" and is_about_sets(node) and self.text.startswith(r"\times", node.value):
            return Expr("unknown", "times", tuple(map(self.term, parts)))
        if kind == "*":
            is_cross = self.text.startswith(r"\times", node.value)
            if self.declared.has_convolutions and self.text.startswith(("*", r"\ast"), node.value):
                return Expr("unknown", "convolution", tuple(map(self.term, parts)))
            return Expr("row" if is_cross else "dot", None, tuple(map(self.term, parts)))
        if kind == "!":
            return Expr("function", "factorial", (self.term(parts[0]),))
        if kind == "meet":
            name = {"wedge": "min", "vee": "max"}.get(node.value)
            return Expr("function" if name else "unknown", name or node.value, tuple(map(self.term, parts)))
        if kind in ("sub", "mark", "^"):
            return self.with_scripts(node)
        if kind == "opaque" and (piecewise := self.two_cases(self.quote(node))):
            return piecewise
        if kind == "opaque" and parts and not any(part.kind == "nothing" for part in parts):
            return Expr("unknown", node.value, tuple(map(self.term, parts)))
        if kind == "derivative" and node.value is None and is_letter(variable := self.term(parts[1])):
            body = self.term(parts[0])
            if variable in free_letters(body):
                return Expr("derivative", None, (body, variable))
        readers = {"row": self.row, "tuple": self.bracket, "call": self.call, "over": self.over}
        readers |= {"integral": self.integral, "chain": self.chain}
        return readers.get(kind, self.opaque)(node)

    def two_cases(self, latex: str) -> Expr | None:
        """A value by cases, if there are two. The second is taken to hold wherever the first does not."""
        found = _TWO_CASES.fullmatch(latex)
        if not found:
            return None
        condition = re.sub(r"\\(?:text|mathrm)\{\s*(?:if|for|when)\s*\}", "", found["condition"])
        try:
            values = [self.part(text.strip(" ,.;")) for text in (found["first"], found["second"], condition)]
        except Unreadable:
            return None
        first, second, holds = values
        if holds.kind not in ("relation", "and", "member", "not"):
            return None
        weights = (Expr("indicator", None, (event,)) for event in (holds, Expr("not", None, (holds,))))
        return Expr("+", None, tuple(Expr("row", None, pair) for pair in zip(weights, (first, second), strict=True)))

    def part(self, latex: str) -> Expr:
        resolver = Resolver(self.usages, self.declared, latex)
        resolver.doubts, resolver.spellings = self.doubts, self.spellings
        return resolver.term(tree(latex))

    def items(self, node: Node) -> list[Expr]:
        if node.kind in ("list", "given"):
            return [item for part in node.parts for item in self.items(part)]
        return [self.term(node)]

    def with_scripts(self, node: Node) -> Expr:
        base, scripts = peeled(node)
        if (
            base.kind != "tuple"
            or not scripts
            or scripts[0].kind != "sub"
            or base.value not in ("‖‖", "⟨⟩", "{}", ".|")
        ):
            if base.kind == "tuple" and base.value == "‖‖" and scripts[0].kind == "mark":
                return self.scripted(Expr("norm", "star", tuple(map(self.term, base.parts))), scripts[1:])
            return self.scripted(self.term(base), scripts)
        lower, inside = scripts[0].parts[1], tuple(map(self.term, base.parts))
        tag = re.sub(r"\\math\w+|\\(rm|sf|ell)\b_?|[\\{} ]", "", self.quote(lower))
        if base.value == "{}" and lower.kind == "chain" and is_letter(index := self.term(lower.parts[0])):
            ends = [self.term(end) for end in (*lower.parts[1:], *(script.parts[-1] for script in scripts[1:]))]
            members = [substituted(member, {index: Expr("opaque", "each")}) for member in inside]
            return Expr("unknown", "family", (*members, *ends))
        if base.value in ("{}", ".|"):
            return self.opaque(node)
        if base.value == "⟨⟩" or len(inside) != 1:
            expr = Expr("unknown", base.value, (*inside, self.term(lower)))
        elif re.fullmatch(r"\d|infty|F|[Ff]ro?|op|\*", tag):
            expr = Expr("norm", tag, inside)
        else:
            expr = Expr("norm", "other", (*inside, self.term(lower)))
        return self.scripted(expr, scripts[1:])

    def bracket(self, node: Node) -> Expr:
        marks, parts = node.value, node.parts
        if len(parts) == 1 and parts[0].kind != "given":
            inner = self.term(parts[0])
            if marks == "[]" and parts[0].kind == "chain":
                return Expr("indicator", None, (inner,))
            if marks == "||" and peeled(parts[0])[0].value == "||" and parts[0].kind == "tuple":
                return Expr("norm", "", inner.parts)
            if marks in ("||", "‖‖"):
                return Expr("bars" if marks == "||" else "norm", "", (inner,))
            if marks in ("[]", "{}") and self.declared.has_integer_parts:
                return Expr("unknown", marks, (inner,))
            if marks in ("()", "[]", "{}"):
                return inner
        items = [item for part in parts for item in self.items(part)]
        if marks == "⟨⟩" and len(items) == 2:
            return Expr("inner", None, tuple(items))
        return self.opaque(node) if marks == "{}" else Expr("unknown", marks, tuple(items))

    def row(self, node: Node) -> Expr:
        nodes, factors, at = node.parts, [], 0
        while at < len(nodes):
            following = nodes[at + 1] if at + 1 < len(nodes) else None
            if (
                stem(nodes[at]) == ("Pi", True)
                and following is not None
                and self.shares_index(nodes[at], nodes[at + 1 :])
            ):
                return self.opaque(node)  # it may be a product over that index
            applied = None if following is None else self.application(nodes[at], following)
            if following is not None and self.is_increment(nodes[at], following):
                applied = self.increment(following)
            if applied is not None:
                factors.append(applied)
            elif stem(nodes[at]):
                factors.append(self.symbol(nodes[at], before_factor=following is not None))
            else:
                factors.append(self.term(nodes[at]))
            at += 1 + (applied is not None)
            if factors[-1].kind in ("unknown", "opaque") and at < len(nodes) and round_bracket(nodes[at]):
                bracket, scripts = peeled(nodes[at])
                arguments = [item for part in bracket.parts for item in self.items(part)]
                factors[-1] = self.scripted(Expr("unknown", "applied", (factors[-1], *arguments)), scripts)
                at += 1
        return factors[0] if len(factors) == 1 else Expr("row", None, tuple(factors))

    def shares_index(self, node: Node, rest: Sequence[Node]) -> bool:
        lower = peeled(node)[1][0].parts[-1]
        return lower.kind == "name" and lower.value in "ijk" and any(mentions(part, lower.value) for part in rest)

    def is_increment(self, node: Node, following: Node) -> bool:
        """Whether this is the delta of `\\Delta t` or `\\Delta u`, which is no factor."""
        is_delta = (node.kind, node.value) == ("name", "Delta") and stem(following) is not None
        return is_delta and not any(usage.has_plain_delta for usage in self.usages(""))

    def increment(self, node: Node) -> Expr:
        def renamed(expr: Expr) -> Expr:
            if expr.kind != "symbol":
                return expr.with_parts((renamed(expr.parts[0]), *expr.parts[1:])) if expr.parts else expr
            symbol = expr.value._replace(name=f"Delta_{expr.value.name}")
            self.spellings[symbol] = rf"\Delta {self.spellings[expr.value]}"
            return Expr(expr.kind, symbol, expr.parts)

        return renamed(self.symbol(node))

    def application(self, head: Node, following: Node) -> Expr | None:
        bracket, scripts = peeled(following)
        if bracket.kind != "tuple" or bracket.value not in ("()", "[]", "{}") or not bracket.parts:
            return None
        base, head_scripts = peeled(head)
        called = peeled(base.parts[0])[0].value if base.kind == "call" and bracket.value == "()" else ""
        if called == "nabla" and stem(base.parts[1]):
            return self.scripted(self.gradient(base, bracket), [*head_scripts, *scripts])
        if called == "indicator" and not has_relation(base) and len(bracket.parts) == 1 and is_plain_argument(bracket):
            return Expr("indicator", None, (self.member(self.term(bracket.parts[0]), base.parts[1]),))
        operator = _LETTER_OPERATORS.get(base.value) if base.kind == "name" else None
        is_mean = operator in ("E", "Var") and (
            bracket.value == "[]" or base.value != "E" or self.declared.has_plain_means
        )
        if operator and (is_mean or (operator != "E" and has_relation(bracket))):
            return self.scripted(self.operator(operator, head_scripts, bracket.parts), scripts)
        is_entry = bracket.value == "[]" and len(bracket.parts) == 1 and bracket.parts[0].kind in ("name", "number")
        is_event = bracket.value != "()" and bracket.parts[0].kind != "chain" and len(bracket.parts) > 1
        is_event |= bracket.value != "()" and has_relation(bracket) and base.value in ("Pi", "Q", "Q_bb", "mu", "nu")
        if stem(head) and (is_entry or is_event or (bracket.value == "()" and self.is_function(head, bracket))):
            return self.scripted(self.symbol(head, bracket), scripts)
        return None

    def gradient(self, node: Node, bracket: Node) -> Expr:
        function, scripts = self.symbol(node.parts[1], bracket), peeled(node.parts[0])[1]
        if function.kind != "symbol":
            return Expr("unknown", "nabla", (self.opaque(node), *map(self.term, bracket.parts)))
        if not scripts:
            return Expr("gradient", function.value, function.parts)
        marks = re.sub(r"\W+", "_", self.quote(node.parts[0]).replace(r"\nabla", "")).strip("_")
        prefix = "hessian" if self.quote(node.parts[0]).endswith(("^2", "^{2}")) else f"nabla_{marks}"
        letters = [letter(p.value) for s in scripts for p in walk(s.parts[-1]) if p.kind == "name" and p.value in "ijk"]
        symbol = function.value._replace(
            name=f"{prefix}_{function.value.name}", lower=function.value.lower + len(letters)
        )
        self.spellings[symbol] = self.quote(node)
        return Expr("symbol", symbol, (*letters, *function.parts))

    def call(self, node: Node) -> Expr:
        (head, scripts), arguments = peeled(node.parts[0]), node.parts[1:]
        name = head.value
        if name in _AVERAGES or name == "indicator":
            return self.operator(name, scripts, arguments)
        if name == "nabla" and len(arguments) == 1 and stem(arguments[0]) and not scripts:
            inner = self.term(arguments[0])
            if inner.kind == "symbol":
                symbol = inner.value._replace(name=f"nabla_{inner.value.name}")
                self.spellings[symbol] = self.quote(node)
                return Expr(inner.kind, symbol, inner.parts)
        if name == "nabla" or scripts or not arguments:
            return self.opaque(node)
        values = tuple(map(self.term, arguments))
        if name == "root":
            return Expr("^", None, (values[0], Expr("/", None, (numeral(1), values[1]))))
        if name == "trace" and len(values) == 1:
            return Expr("trace", None, values)
        if name == "log" and self.declared.log_base and r"\ln" not in self.quote(node)[:4] and len(values) == 1:
            base = numeral(self.declared.log_base)
            if self.declared.log_base == 2:
                return Expr("function", "log2", values)
            return Expr("/", None, (Expr("function", name, values), Expr("function", name, (base,))))
        is_known = len(values) == 1 if name in UNARY else name in ("min", "max", "binomial") and len(values) > 1
        return Expr("function", name, values) if is_known else Expr("unknown", name, values)

    def operator(self, name: str, scripts: list[Node], arguments: tuple[Node, ...]) -> Expr:
        """An expectation, a probability, a variance or an indicator."""
        given: list[Expr] = []
        nodes = list(arguments)
        if len(nodes) == 1 and nodes[0].kind == "given":
            given, nodes = self.items(nodes[0].parts[1]), [nodes[0].parts[0]]
        nodes = [part for node in nodes for part in (node.parts if node.kind == "list" else [node])]
        body = all_of([self.term(node) for node in nodes])
        if name == "indicator":
            return Expr("indicator", None, (body,))
        over = [item for script in scripts if script.kind != "mark" for item in self.items(script.parts[1])]
        measure = Expr("measure", "expectation", (*(Expr("taken over", None, (part,)) for part in over), *given))
        return Expr(_AVERAGES[name], None, (body, measure))
