"""The notation of one argument: its clauses as expressions, and the sorts of its symbols."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from ..context.argument import Argument
from ..context.scope import Context
from ..declarations import Declaration, Declared, conventions
from ..structure.model import Block, Clause, Kind, Side
from .expressions import Expr, Symbol, Unreadable, all_of, is_letter, letter, relation, substituted, walk
from .orders import with_constant
from .resolving import Resolver
from .sorts import MATRIX, SCALAR, VECTOR, Sorts
from .usage import Usage, tree, undoubted

MAX_WITNESSES = 25  # clauses from elsewhere in the paper that are asked how a letter is used
_LOOSE_CONSTANTS = re.compile(
    r"line\s+to\s+line|(universal|absolute|numerical|generic|some(\s+positive|\s+large|\s+small)?)\s+constants?"
)
_MODULAR = re.compile(r"\\pmod|modulo|\\mathbb\s*\{?[FZ]\}?_\{?[2pq]")
_UNREAD_SIGNS = {
    "to": "is about a limit or a map",
    "subset": "is about sets",
    "other": "is no comparison of numbers",
}


def token_of(name: str) -> str:
    """The letter of a name as LaTeX spells it."""
    first = name.partition("#")[0].split("_")[0]
    return first if len(first) == 1 else "\\" + first.lstrip("\\")


class Resolved(NamedTuple):
    expr: Expr
    doubts: tuple[str, ...]


class Survey:
    """What is the same for all the arguments of a paper."""

    def __init__(self, context: Context, declarations: Sequence[tuple[Block | None, Declaration]]) -> None:
        self.context, self.declarations = context, declarations
        self.conventions = conventions(context.text)
        self.speaks_of_projections = (
            bool(re.search(r"projection|projected", context.text)) and self.conventions.is_euclidean
        )
        self.renames_constants = bool(re.search(r"line\s+to\s+line|place\s+to\s+place", context.text))
        self.counts_bits = bool(re.search(r"\bbits\b", context.text)) and not self.conventions.log_base
        self.speaks_of_symmetry = bool(
            re.search(r"symmetric|definite|covariance|Hessian|Gram|\\succ|\\prec", context.text)
        )
        self.has_loose_constants = bool(_LOOSE_CONSTANTS.search(context.text))
        self.spellings: dict[Symbol, str] = {}
        self.usage_in = cache(self._usage_in)
        self.usage_of = cache(self._usage_of)
        self.notation = cache(self._notation)
        self.is_restricted = cache(self._is_restricted)

    def _notation(self, block: Block) -> Notation:
        return Notation(self, self.context.argument(block))

    def _usage_in(self, block: Block) -> Usage:
        argument = self.context.argument(block)
        return _usage([*argument.clauses, *(c for statement in argument.statements for c in statement.clauses)])

    @cached_property
    def by_letter(self) -> dict[str, list[Clause]]:
        found: dict[str, list[Clause]] = {}
        for clause in self.context.clauses:
            for token in clause.letters if clause.signs else ():
                found.setdefault(token, []).append(clause)
        return found

    def _usage_of(self, token: str) -> Usage:
        defining = [clause for clause in self.context.standing.get(token, ()) if clause.has_defining_form]
        others = self.by_letter.get(token, [])
        return _usage([*defining[:MAX_WITNESSES], *others[:: len(others) // MAX_WITNESSES + 1]])

    def _is_restricted(self, latex: str) -> bool:
        """Whether the paper speaks of what lies outside a set, or of the set as a part of another."""
        name = re.escape(latex).replace(r"\{", r"\s*\{?").replace(r"\}", r"\}?")
        pattern = rf"(\\notin|\\not\s*\\in|\\setminus|\\backslash|\\cap)[\s{{]*{name}|{name}\s*(\^\{{?c|\\cap)"
        return bool(re.search(pattern, self.context.text))


def _usage(clauses: Sequence[Clause]) -> Usage:
    usage = Usage()
    for clause in clauses:
        if clause.signs:
            for at, side in enumerate(clause.sides):
                if at == 0 or clause.relation(at - 1) not in ("in", "notin", "to"):
                    usage.observe(side.latex, at == 0 and clause.has_defining_form)
        elif clause.sides[0].head and "(" in clause.sides[0].latex:
            usage.observe(clause.sides[0].latex)
    return usage


class Notation:
    def __init__(self, survey: Survey, argument: Argument) -> None:
        self.survey, self.argument = survey, argument
        blocks = [None, argument.block, argument.block.parent, *argument.statements]
        self.declared = Declared((d for block, d in survey.declarations if block in blocks), survey.conventions)
        self.own = {*argument.clauses, *(clause for block in argument.statements for clause in block.clauses)}
        self.links = cache(self._links)
        self.stated_sort = cache(self._stated_sort)

    def resolver(self, latex: str, block: Block | None) -> Resolver:
        """`block` is where the text stands, if that is outside this argument."""
        survey = self.survey

        def usages(name: str) -> Iterator[Usage]:
            yield survey.usage_in(self.argument.block)
            if block is not None:
                yield survey.usage_in(block)
            if name:
                yield survey.usage_of(token_of(name))

        resolver = Resolver(usages, self.declared, latex)
        resolver.spellings = survey.spellings
        return resolver

    def side(self, latex: str, clause: Clause) -> Resolved:
        resolver = self.resolver(latex, None if clause in self.own else clause.formula.block)
        return Resolved(resolver.term(tree(latex)), tuple(resolver.doubts))

    def mention(self, clause: Clause, side: Side | None = None) -> Expr | None:
        try:
            return self.side((side or clause.sides[0]).latex, clause).expr
        except Unreadable:
            return None

    def relation(self, left: str, sign: str, right: str, clause: Clause) -> Resolved:
        if sign in _UNREAD_SIGNS:
            raise Unreadable(f"its relation {_UNREAD_SIGNS[sign]}")
        first, doubts = self.side(left, clause)
        if sign in ("in", "notin"):
            resolver = self.resolver(right, None if clause in self.own else clause.formula.block)
            member = self._optimality(first, right, resolver) or resolver.member(first, tree(right))
            return Resolved(member if sign == "in" else Expr("not", None, (member,)), doubts)
        if sign == "sim":
            return Resolved(Expr("drawn", None, (first, *self._normal_parameters(right, clause))), doubts)
        second, more = self.side(right, clause)
        if sign in ("=", ":=") and (
            optimal := self._optimality(first, right, self.resolver(right, clause.formula.block))
        ):
            return Resolved(optimal, doubts)
        if sign == "=:":
            first, second = second, first
        if hidden := with_constant(first, sign, second):
            return Resolved(hidden, (*doubts, *more, "it hides a constant"))
        return Resolved(relation("=" if ":" in sign else sign, first, second), doubts + more)

    def _normal_parameters(self, latex: str, clause: Clause) -> tuple[Expr, ...]:
        try:
            law = self.side(latex, clause).expr
        except Unreadable:
            return ()
        is_normal = law.kind == "symbol" and law.value in (Symbol("N", arity=2), Symbol("N_cal", arity=2))
        return law.parts if is_normal else ()

    def _optimality(self, point: Expr, latex: str, resolver: Resolver) -> Expr | None:
        """`x = \\arg\\min_y f(y)` says that f(x) <= f(y) for each y in the range."""
        node = undoubted(tree(latex))
        if node.kind != "over" or node.value not in ("argmin", "argmax") or node.parts[1].kind == "nothing":
            return None
        extreme = resolver.over(node._replace(value=node.value[3:]))
        if extreme.kind != "over" or extreme.parts[0].kind == "over":
            return None
        body, variable, *conditions = extreme.parts
        fresh = letter(variable.value.name + "#rival")
        value, rival = substituted(body, {variable: point}), substituted(body, {variable: fresh})
        ranges = all_of([substituted(condition, {variable: fresh}) for condition in conditions])
        best = relation("<=" if node.value == "argmin" else ">=", value, rival)
        return Expr("optimal", None, (best, fresh, ranges, point, substituted(ranges, {fresh: point})))

    def _links(self, clause: Clause) -> list[Expr | None]:
        """Each link of a clause, or None for one that cannot be read."""
        found: list[Expr | None] = []
        for at in range(len(clause.signs)):
            try:
                left, right = clause.sides[at].latex, clause.sides[at + 1].latex
                found.append(self.relation(left, clause.relation(at), right, clause).expr)
            except (Unreadable, RecursionError):
                found.append(None)
        return found

    def _stated_sort(self, symbol: Symbol) -> str | None:
        """The sort that the paper gives a symbol elsewhere: by a membership, or else by a definition."""
        token = token_of(symbol.name)
        nearest = sorted(self.survey.by_letter.get(token, ()), key=lambda c: abs(c.start - self.argument.anchors[0]))
        for clause in [c for c in nearest if c.relation(0) == "in" and c.sides[0].head == token][:MAX_WITNESSES]:
            for part in walk(self.links(clause)[0] or Expr("true")):
                if part.kind == "space" and part.parts[0].kind == "symbol" and part.parts[0].value == symbol:
                    return part.value if part.value in (VECTOR, MATRIX) else SCALAR
        for clause in [c for c in nearest if c.has_defining_form and c.sides[0].head == token][:3]:
            if clause not in self.own and clause.formula.block.kind is not Kind.PROOF:
                sorts = Sorts(lambda _: None)
                sorts.learn([link for link in self.links(clause) if link], guess=False)
                if symbol in sorts.known:
                    return sorts.known[symbol]
        return None

    @cached_property
    def sorts(self) -> Sorts:
        """What the argument itself shows for certain."""
        sorts = Sorts(self.stated_sort)
        clauses = sorted(self.own, key=lambda clause: clause.start)
        formulas = [link for clause in clauses for link in self.links(clause) if link]
        self.declare(sorts, formulas)
        sorts.learn(formulas, guess=False)
        return sorts

    def uses(self, measure: Expr) -> bool:
        """Whether the proof takes a conditional expectation in this notation, at whatever index."""
        links = (link for clause in self.argument.clauses for link in self.links(clause) if link)
        found = (part for link in links for part in walk(link) if part.kind == "measure")
        form = [part.value if part.kind == "symbol" else part.kind for part in measure.parts]
        return bool(form) and any(
            form == [p.value if p.kind == "symbol" else p.kind for p in other.parts] for other in found
        )

    def declare(self, sorts: Sorts, formulas: Sequence[Expr]) -> None:
        if not self.declared.declarations:
            return
        for part in (part for formula in formulas for part in walk(formula) if part.kind == "symbol"):
            for word in (SCALAR, VECTOR, MATRIX, "integer"):
                if self.declared.has(word, part.value.name):
                    sorts.known[part.value] = SCALAR if word == "integer" else word
                    sorts.integers.update([part.value] if word == "integer" else [])

    @cached_property
    def is_modular(self) -> bool:
        blocks = [self.argument.block, *self.argument.statements]
        return any(_MODULAR.search(self.survey.context.text, block.start, block.end) for block in blocks)

    @cached_property
    def dimension(self) -> Expr | None:
        """The d of R^d, if the paper has only one."""
        sizes = set(
            re.findall(r"\\mathbb\s*\{?R\}?\}?\s*\^\s*\{?([a-zA-Z])(?![a-zA-Z]| ?\\times)", self.survey.context.text)
        )
        return letter(sizes.pop()) if len(sizes) == 1 else None

    def is_ambient(self, whole: Expr) -> bool:
        """Whether a set is where its elements always lie: a plain letter, outside which the paper never looks."""
        if not is_letter(whole) or whole.value.name.partition("_")[2] not in ("", "cal", "bb", "scr", "bf"):
            return False
        is_grand = "_" in whole.value.name or len(whole.value.name) > 1
        return is_grand and not self.survey.is_restricted(self.survey.spellings.get(whole.value, ""))
