"""The grammar of products, and of the signs that act on what follows them: functions, expectations, sums, integrals."""

from __future__ import annotations

import re
from abc import abstractmethod

from .. import notation
from ..tree import Node, builtin_call, index_names, mentions, nothing
from ..tree import walk as walk_nodes
from .atoms import Atoms, doubted
from .cursor import Cursor, Scripts
from .grouping import OPERATORS, OTHER_PRODUCTS, SEPARATORS, Pieces, has_comparison, sign_of, spelling, split, walk
from .lexing import Piece
from .names import ACCENTS, FONTS, LETTERS

ROUND = ("()", "[]", "⦃⦄")
_FUNCTIONS = {name: op for name, op in notation.CALLED.items() if op in notation.FUNCTIONS and op != "gamma"}
_FUNCTIONS |= {name: name for name in notation.RECIPROCALS}
_OPERATORS = {name: op for name, op in notation.OPERATOR_NAMES.items() if name not in ("E", "var", "grad")}
_WAVES = ("sin", "cos", "tan", "sinh", "cosh", "tanh", *notation.RECIPROCALS)
_DIFFERENTIALS = ("d", r"\partial")


def word_of(piece: Piece) -> str:
    """The name in a command or in upright letters."""
    if piece.kind == "word":
        return piece.text
    return piece.text[1:] if piece.text.startswith("\\") and piece.text != r"\sqrt" else ""


def acts_on_following(word: str) -> bool:
    return word in _FUNCTIONS or word in _OPERATORS or word in notation.BIG_OPERATORS or word == "int"


def factor_follows(cursor: Cursor) -> bool:
    sign = sign_of(cursor.peek())
    return bool(cursor) and sign not in OPERATORS and sign not in SEPARATORS


def _row(factors: list[Node]) -> Node:
    flat = tuple(part for factor in factors for part in (factor.parts if factor.kind == "row" else (factor,)))
    return factors[0] if len(factors) == 1 else Node("row", flat[0].start, flat[-1].end, flat)


def _is_big(node: Node) -> bool:
    return node.kind in ("over", "integral") or (node.kind == "doubt" and node.parts[0].kind == "over")


class Products(Atoms):
    @abstractmethod
    def gather_word(self, cursor: Cursor) -> None:
        """Make one word of the letters that come next, if they are one name."""

    def product(self, cursor: Cursor, index: str = "") -> Node:
        """Rows with signs between them. The body of a sum over `index` ends before a later sum that ignores it."""
        product = self.row(cursor, index)
        while (sign := sign_of(cursor.peek())) in ("*", "/") or sign in OTHER_PRODUCTS:
            before, place = cursor.at, cursor.take().start
            negated = cursor.accept("-")
            start, right = cursor.at, self.row(cursor, index)
            if index and _is_big(right) and not mentions(right, index):
                cursor.at = before
                break
            if sign == "/" and right.kind == "row" and cursor.pieces[start].text != "{}":
                top, first = self.source.quote(product), self.source.quote(right.parts[0])
                rest = self.source.quote(right.parts[1], right.parts[-1])
                right = doubted(right, f"({top}/{first}) {rest}", f"{top}/({first} {rest})", "loose")
            if negated:
                right = Node("neg", place, right.end, (right,))
            kind, value = ("opaque", sign) if sign in OTHER_PRODUCTS else (sign, place)
            product = Node(kind, product.start, right.end, (product, right), value)
        return product

    def row(self, cursor: Cursor, index: str = "") -> Node:
        factors = [self.factor(cursor)]
        while factor_follows(cursor):
            start, first = cursor.at, cursor.peek()
            left, right = factors[-1], self.factor(cursor)
            if index and _is_big(right) and not mentions(right, index):
                cursor.at = start
                break
            factors.append(self.after_number(left, right, first, cursor) if left.kind == "number" else right)
        return _row(factors)

    def after_number(self, left: Node, right: Node, first: Piece, cursor: Cursor) -> Node:
        """A factor after a numeral, where a reader might see one number."""
        a, b = self.source.quote(left), self.source.quote(right)
        if first.text == r"\frac" and right.kind == "/" and all(part.kind == "number" for part in right.parts):
            return doubted(right, rf"{a} \cdot {b}", f"{a} + {b}")
        if first.text in ("e", "E") and right.kind == "name" and not (first.spaced or cursor.peek().spaced):
            following = cursor.peek().text + cursor.touching(1)
            if exponent := re.match(r"[-+]?\d+", following):
                return doubted(right, rf"{a} \cdot 10^{{{exponent[0]}}}", rf"{a} \cdot {b} {exponent[0]}")
        if first.kind == "digit" or a in ("0", "1"):
            fault = f"an operator is missing before `{b}`", r"write \cdot, or \text{ and }"
            return Node("fault", right.start, right.end, (right,), fault)
        return right

    def factor(self, cursor: Cursor) -> Node:
        with self.deeper(cursor.peek().start):
            known = len(cursor.doubts)
            node = self.plain_factor(cursor)
            while len(cursor.doubts) > known:
                node = doubted(node, *cursor.doubts.pop())
            return node

    def plain_factor(self, cursor: Cursor) -> Node:
        piece = cursor.peek()
        if piece.kind == "letter":
            self.gather_word(cursor)
        elif piece.text == "{}" and piece.inside and acts_on_following(word_of(piece.inside[0])):
            inner = Cursor(self.source, piece.inside[1:])
            inner.scripts()
            if not inner:  # a macro's braces around the sign alone
                cursor.replace(1, piece.inside)
        elif piece.text == "1" and (cursor.peek(1).text == "_" or has_comparison(cursor.peek(1).inside)):
            cursor.replace(1, [piece._replace(kind="word", text="𝟙")])
        word = word_of(cursor.peek())
        if word in notation.BIG_OPERATORS:
            return self.big_operator(cursor)
        if word == "int":
            return self.integral(cursor)
        if word in _FUNCTIONS:
            return self.function(cursor)
        if word in _OPERATORS:
            return self.operator(cursor)
        if word == "frac" and (derivative := self.derivative(cursor)):
            return derivative
        if sign_of(piece) in OPERATORS - {"*"} or sign_of(piece) in ("^", "_", "!"):
            raise self.source.error(piece.start, "a term is missing here")
        return self.suffixes(self.atom(cursor), cursor)

    def bracket_follows(self, cursor: Cursor) -> bool:
        while cursor.peek().text == "{}" and [piece.text in ROUND for piece in cursor.peek().inside] == [True]:
            cursor.replace(1, cursor.peek().inside)
        return cursor.peek().text in ROUND

    def function(self, cursor: Cursor) -> Node:
        first, command = cursor.at, cursor.take()
        name, scripts = _FUNCTIONS[word_of(command)], cursor.scripts()
        head = self.quote(cursor.pieces[first : cursor.at])
        bracketed = self.bracket_follows(cursor)
        if not (bracketed or factor_follows(cursor)):
            raise self.source.error(cursor.peek().start, f"an argument of `{head}` is missing", f"write {head}(x)")
        arguments = self.items(cursor.take()) if bracketed else (self.operand(cursor, head, name in _WAVES),)
        start, end = command.start, cursor.end
        node = builtin_call(name, start, end, *arguments)
        if scripts.marks or (scripts.lower and name != "log"):
            node = Node("opaque", start, end, arguments, spelling(cursor.pieces[first : first + 3]))
        elif scripts.lower and spelling(scripts.lower) == "2":
            node = builtin_call("log2", start, end, *arguments)
        elif scripts.lower and spelling(scripts.lower) != "e":
            base = builtin_call("log", start, end, self.formula(scripts.lower, start))
            node = Node("/", start, end, (node, base), "frac")
        if scripts.upper:
            exponent = self.quote(scripts.upper)
            if exponent == "-1" or scripts.upper[0].text == "()":
                meaning = "the inverse function" if exponent == "-1" else "the function applied repeatedly"
                cursor.doubts.append((f"({self.quote([command])} x)^{{{exponent}}}", meaning))
            node = Node("^", start, end, (node, self.formula(scripts.upper, start)))
        is_bare = name in notation.RECIPROCALS or notation.FUNCTIONS[name].bare
        if bracketed and is_bare and cursor.peek().text in ("^", "!"):
            shown = self.quote([cursor.pieces[cursor.at - 1]])
            ending = self.quote(cursor.rest[: 1 + (cursor.peek().text == "^")])
            cursor.doubts.append((f"({head}{shown}){ending}", f"{head}({shown}{ending})"))
        return self.suffixes(node, cursor) if bracketed else node

    def operand(self, cursor: Cursor, head: str, is_wave: bool) -> Node:
        r"""The argument of a function without brackets. Only in the likes of \sin 2x is it plainly several factors."""
        factors = [self.factor(cursor)]
        is_multiple = factors[0].kind == "number" or (is_wave and factors[0].value == "pi")
        while is_multiple and (cursor.peek().kind == "letter" or word_of(cursor.peek()) in LETTERS):
            factors.append(self.factor(cursor))
        if factors[-1].kind in ("name", "sub", "mark") and self.bracket_follows(cursor):
            factors.append(self.factor(cursor))
        operand, first = _row(factors), self.source.quote(factors[0])
        if len(factors) > 1 and not (is_wave and is_multiple):
            rest = self.source.quote(factors[1], factors[-1])
            operand = doubted(operand, f"({head} {first}) {rest}", f"{head}({first} {rest})", "loose")
        end = cursor.at
        cursor.accept("/")
        if factor_follows(cursor) and (_is_big(operand) or not acts_on_following(word_of(cursor.peek()))):
            shown, rest = self.source.quote(operand), self.quote(cursor.pieces[end : cursor.at + 1])
            cursor.doubts.append((f"({head} {shown}) {rest}", f"{head}({shown} {rest})"))
        cursor.at = end
        return operand

    def operator(self, cursor: Cursor) -> Node:
        r"""An expectation, a trace or the like. \mathbb{E}[X]^2 is the square of a mean, and \mathbb{E}X^2 is not."""
        command = cursor.take()
        name, scripts = _OPERATORS[word_of(command)], cursor.scripts()
        head = Node("builtin", command.start, command.end, (), name)
        if name == "indicator" and scripts.lower and not scripts.marks:
            node = builtin_call(name, command.start, cursor.end, self.script(scripts.lower, command.end))
            return self.scripted(node, scripts._replace(lower=()), cursor.end)
        power = scripts.upper if name != "nabla" and spelling(scripts.upper).isdigit() else ()
        head = self.scripted(head, scripts._replace(upper=()) if power else scripts, cursor.end)
        bracketed = self.bracket_follows(cursor)
        if not (bracketed or (factor_follows(cursor) and notation.OPERATORS[name].bare)):
            return head
        if name == "nabla":
            arguments: tuple[Node, ...] = (self.factor(cursor),)
        elif bracketed and not (name == "E" and self.bracket_is_a_factor(cursor)):
            arguments = self.items(cursor.take())
        else:
            factors = [self.factor(cursor)]
            while factor_follows(cursor) and _OPERATORS.get(word_of(cursor.peek())) not in ("E", "Pr", "Var", "trace"):
                factors.append(self.factor(cursor))
            arguments = (_row(factors),)
        node = Node("call", command.start, cursor.end, (head, *arguments))
        return self.suffixes(self.scripted(node, Scripts(upper=power), cursor.end), cursor)

    def bracket_is_a_factor(self, cursor: Cursor) -> bool:
        r"""Whether the round bracket after \mathbb{E} is only the start of its argument, as in \mathbb{E}(X - c)^2."""
        group, after = cursor.peek(), cursor.peek(1).text
        if group.text != "()" or not group.inside or after not in ("^", "_", "()"):
            return False
        inner = self.items(group)[-1]
        is_sum = inner.kind in ("+", "-") or _is_big(inner)
        if inner.kind != "given" and (after == "()" or not is_sum):
            shown, rest = self.quote([group]), self.quote(cursor.rest[1 : 2 if after == "()" else 3])
            cursor.doubts.append((rf"\mathbb{{E}}[{shown}{rest}]", rf"\mathbb{{E}}[{shown}]{rest}"))
        return inner.kind != "given"

    def big_operator(self, cursor: Cursor) -> Node:
        command = cursor.take()
        name, scripts, start = notation.BIG_OPERATORS[word_of(command)], cursor.scripts(), command.start
        lower, upper = self.script(scripts.lower, command.end), self.script(scripts.upper, command.end, lower=False)
        if name in ("min", "max", "sup", "inf") and not scripts.lower and self.bracket_follows(cursor):
            items = self.items(cursor.take())
            if len(items) == 1 and items[0].kind == "given":
                node = Node("over", start, cursor.end, (*items[0].parts, upper), name)
            else:
                node = builtin_call({"sup": "max", "inf": "min"}.get(name, name), start, cursor.end, *items)
            return self.suffixes(self.scripted(node, scripts, cursor.end), cursor)
        index = next(iter(index_names(lower)), "")
        first, negated = cursor.at, cursor.accept("-")
        body = self.product(cursor, index)
        if negated:
            body = Node("neg", command.end, body.end, (body,))
        node = Node("over", start, cursor.end, (body, lower, upper), name)
        if (
            name == "product"
            and body.kind in ("*", "/")
            and body.value != "frac"
            and not mentions(body.parts[1], index)
        ):
            last = self.source.quote(body.parts[1])
            cursor.doubts.append((f"a product that takes in `{last}`", "one that ends before it"))
        if spilled := self.spilled(cursor, index):
            more = self.quote(cursor.rest[:spilled])
            cursor.doubts.append(
                (f"({self.source.quote(node)}) {more}", f"a {name} that takes in `{more}`, in brackets")
            )
            cursor.at += spilled
            body = self.formula(cursor.pieces[first : cursor.at], command.end)
            node = Node("over", start, cursor.end, (body, lower, upper), name)
        return node

    def spilled(self, cursor: Cursor, index: str) -> int:
        """A sum ends at the next + or -, unless its index occurs beyond. Gives the number of pieces up to there."""
        length = count = 0
        for term in split(cursor.rest, ("+", "-"))[0][1:] if sign_of(cursor.peek()) in ("+", "-") else []:
            words = {word_of(piece) or piece.text for piece in walk(term)}
            if not words.isdisjoint([*notation.BIG_OPERATORS, "int"]):
                break
            length += 1 + len(term)
            if index in words:
                count = length
        return count

    def symbol_length(self, pieces: Pieces) -> int:
        """How many of the first pieces make one letter with its accent, subscript and primes."""
        if not pieces:
            return 0
        word = word_of(pieces[0])
        length = int(pieces[0].kind == "letter" or word in LETTERS)
        if word in ACCENTS or word in FONTS:
            length = 2
        elif pieces[0].text == "{}" and self.symbol_length(pieces[0].inside) == len(pieces[0].inside):
            length = 1
        while length and length < len(pieces) and pieces[length].text in ("_", "'"):
            length += 2 if pieces[length].text == "_" else 1
        return length

    def differential(self, pieces: Pieces, at: int) -> int:
        """The length of the `dx` at this place, or 0. It must end an integrand, or be set apart from it."""
        if spelling(pieces[at : at + 1]) != "d" or (at and pieces[at - 1].text in ("_", "^", r"\frac")):
            return 0
        length = self.symbol_length(pieces[at + 1 :])
        after = pieces[at + 1 + length : at + 2 + length]
        ends = not after or sign_of(after[0]) in OPERATORS or spelling(after) in ("d", r"\int")
        apart = pieces[at].kind != "letter" or ((pieces[at].spaced or at == 0) and after and after[0].spaced)
        return 1 + length if length and (ends or apart) else 0

    def integral(self, cursor: Cursor) -> Node:
        command, scripts = cursor.take(), cursor.scripts()
        limits = self.script(scripts.lower, command.end), self.script(scripts.upper, command.end, lower=False)
        rest, inner = cursor.rest, 0
        for at, piece in enumerate(rest):
            inner += piece.text == r"\int"
            length = self.differential(rest, at)
            top = rest[at + 1].inside if piece.text == r"\frac" and at + 2 < len(rest) else ()
            place = next((place for place in range(len(top)) if place + self.differential(top, place) == len(top)), -1)
            if (length or place >= 0) and inner:
                inner -= 1
            elif place >= 0:  # in the numerator, as in \frac{dx}{1 + x^2}
                variable, one = self.formula(top[place + 1 :], piece.end), top[place]._replace(kind="digit", text="1")
                cursor.replace(at + 2, [*rest[: at + 1], rest[at + 1]._replace(inside=tuple(top[:place] or [one]))])
                return Node("integral", command.start, rest[-1].end, (self.product(cursor), variable, *limits))
            elif length:
                variable = self.formula(rest[at + 1 : at + length], piece.end)
                cursor.at += at + length
                if at:
                    body = self.formula(rest[: at - (rest[at - 1].text == "*")], piece.start)
                elif factor_follows(cursor):
                    body = self.product(cursor)
                else:
                    body = self.formula([piece._replace(kind="digit", text="1")], piece.start)
                return Node("integral", command.start, cursor.end, (body, variable, *limits))
        body = self.product(cursor)
        return Node("integral", command.start, cursor.end, (body, nothing(command.end), *limits))

    def derivative(self, cursor: Cursor) -> Node | None:
        r"""\frac{d}{dx} before a term, or \frac{dy}{dx}; of any order that is a numeral."""
        command, top, bottom = cursor.peek(), cursor.peek(1).inside, cursor.peek(2).inside
        if len(bottom) < 2 or not top or spelling(top[:1]) not in _DIFFERENTIALS:
            return None
        length = self.symbol_length(bottom[1:])
        power = bottom[1 + length :]
        order = spelling(power[1:]) if power and power[0].text == "^" else "" if power else "1"
        if spelling(top[:1]) != spelling(bottom[:1]) or not length or order not in ("1", "2", "3", "4"):
            return None
        above = top[1 + len(power) :]
        if spelling(top[1 : 1 + len(power)]) != spelling(power) or (above and sign_of(above[0]) in {*OPERATORS, "^"}):
            return None
        cursor.at += 3
        if not above and not factor_follows(cursor):
            cursor.at -= 3
            return None
        variable = self.formula(bottom[1 : 1 + length], command.end)
        node = self.formula(above, command.end) if above else self.product(cursor)
        if above and not any(part.kind == "tuple" for part in walk_nodes(node)):
            return Node("derivative", command.start, cursor.end, (node, variable), f"quotient {order}")
        for _ in range(int(order)):
            node = Node("derivative", command.start, cursor.end, (node, variable))
        return node
