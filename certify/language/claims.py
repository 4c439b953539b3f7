"""Reading one formula, one term or one claim."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from ..kernel.logic.functions import applied
from ..kernel.printing import is_name
from ..kernel.sorts import MAT, VEC
from ..kernel.terms import (
    BINDERS,
    BOOL,
    INTEGER,
    REAL,
    SCALARS,
    TRUE,
    Claim,
    Sort,
    Term,
    conjuncts,
    make,
    number,
    subterms,
    variable,
)
from .errors import InputError, Source, did_you_mean
from .inference import inferred_sorts
from .meanings import binder, explicit_sorts, joined, parameter_sorts, under
from .notation import CALLED
from .phrases import has_verb
from .reading import Reader
from .reading.orders import with_domains
from .reading.relations import INDEX_SET
from .setting import Setting
from .survey import index_sets, refuse_products, surveyed
from .syntax import Parser
from .texts import is_latex, latex_tree, tree_of
from .tokens import tokenize
from .tree import Node, walk


class Reading(NamedTuple):
    """A claim, and what the reader added to the user's words."""

    claim: Claim
    supplied: tuple[Term, ...] = ()  # assumptions that something exists, or has the dimension
    inferred: Mapping[str, Sort] = {}  # the sorts that were taken from use
    hypotheses: tuple[Term, ...] = ()  # all assumptions, also those that an order has moved into the goal
    trees: Sequence[Node] = ()


def _read(text: str, names: Mapping[str, Term], wanted: Sort | None, file: str) -> Term:
    source = Source(file, text)
    return Reader(source, names).read(tree_of(source, names, closed=True), wanted)


def parse_formula(text: str, names: Mapping[str, Term]) -> Term:
    """A formula in which `names` gives the meaning of each name that is not built in."""
    return _read(text, names, BOOL, "formula")


def parse_term(text: str, names: Mapping[str, Term]) -> Term:
    """A term of any sort."""
    return _read(text, names, None, "term")


def parse_claim(
    claim: str,
    assumptions: Sequence[str] = (),
    sorts: Mapping[str, str] | None = None,
    integers: Iterable[str] = (),
    declared: Mapping[str, str] | None = None,
) -> Claim:
    """A claim. With `sorts`, only those names exist. Otherwise a name that is neither `declared` nor among the
    `integers` has the sort that its use shows, and else is real."""
    return _reading(claim, assumptions, sorts, {**(declared or {}), **dict.fromkeys(integers, "integer")}).claim


def read_claim(
    claim: str,
    assumptions: Sequence[str] = (),
    sorts: Mapping[str, str] | None = None,
    integers: Iterable[str] = (),
    declared: Mapping[str, str] | None = None,
) -> Reading:
    """As `parse_claim`, for a user's own words: it tells what it supplied, and refuses a declaration that nothing
    uses, which is likely a slip that leaves the intended name real."""
    stated = {**(declared or {}), **dict.fromkeys(integers, "integer")}
    reading = _reading(claim, assumptions, sorts, stated)
    if not stated:
        return reading
    parts = subterms(reading.claim.goal, *reading.claim.assumptions)
    mentioned = {part.name for part in parts if part.op == "var" or part.op in BINDERS}
    mentioned.update(node.value for tree in reading.trees for node in walk(tree) if node.kind == "name")
    for name in sorted(stated.keys() - mentioned):
        fix = did_you_mean(name, mentioned, "remove it")
        raise InputError(f"`{name}` is declared, but the claim does not mention it", fix=fix)
    return reading


def _reading(
    claim: str, assumptions: Sequence[str], sorts: Mapping[str, str] | None, declared: Mapping[str, str]
) -> Reading:
    names = {name: _declared_variable(name, sort) for name, sort in {**(sorts or {}), **declared}.items()}
    sources = [Source(f"assumption {position}", text) for position, text in enumerate(assumptions, 1)]
    sources.append(Source("claim", claim))
    trees = _trees(sources, names, closed=sorts is not None)
    if (
        sorts is not None
        and all(var.sort in SCALARS for var in names.values())
        and not is_latex(claim + "".join(assumptions))
    ):
        return _read_trees(sources, trees, names, None, Setting(names, is_claim=True))  # there is nothing to survey
    free: dict[str, Term] | None = {} if sorts is None else None
    if free is None:
        inferred = {name: INDEX_SET for name in index_sets(trees) if name not in names}
    else:
        inferred = inferred_sorts(trees, {name: explicit_sorts(var) for name, var in names.items()})
        _refuse_products(sources, trees, [*names, *inferred])
    known = names | {name: variable(name, sort) for name, sort in inferred.items()}
    reading = _read_trees(sources, trees, known, free, surveyed(trees, known))
    if free and not free.keys().isdisjoint(CALLED):  # a later line may use as a variable what an earlier one called
        reading = _read_trees(sources, trees, known, free, surveyed(trees, known))
    return reading._replace(inferred=inferred)


def _refuse_products(sources: Sequence[Source], trees: Sequence[Node], declared: Collection[str]) -> None:
    """A name that LaTeX spells as one word is as good as declared."""
    pairs = list(zip(sources, trees, strict=True))
    known = surveyed([tree for source, tree in pairs if is_latex(source.text)], declared).taken
    setting = surveyed(trees, declared)
    for source, tree in pairs:
        if not is_latex(source.text):
            refuse_products(source, tree, setting, known)


def _declared_variable(name: object, sort: object) -> Term:
    if not isinstance(name, str) or not is_name(name):
        raise InputError(f"{str(name)[:40]!r} cannot be a variable's name", fix="use letters, digits and _")
    if sort in ("real", "integer"):
        return variable(name, REAL if sort == "real" else INTEGER)
    source = Source("", sort if isinstance(sort, str) else "")
    try:
        parser = Parser(source, tokenize(source, 0, len(source.text)), 0, {})
        var = variable(name, parser.sort())
        parser.finish()
    except InputError:
        fix = "use real, integer, vec, mat, random real, random vec, event, or a function such as integer -> real"
        raise InputError(f"the variable `{name}` has the sort {str(sort)[:40]!r}", fix=fix) from None
    return var


def _trees(sources: Sequence[Source], names: Mapping[str, Term], closed: bool) -> list[Node]:
    """Beside LaTeX, a text such as `AB = BA` or `x^T y = 0` is LaTeX too, though it has no backslash."""
    among_latex = any(is_latex(source.text) for source in sources)
    is_wide = any(var.sort not in SCALARS for var in names.values())
    trees = []
    for source in sources:
        may_be_latex = closed and (among_latex or is_wide) and not is_latex(source.text)
        try:
            tree = tree_of(source, names, closed)
            if may_be_latex and not _is_plain(tree, names):
                tree = latex_tree(source, 0, len(source.text), names, closed)
        except InputError:
            if not may_be_latex or has_verb(source.text) or not re.search(r"[A-Za-z)] ?[A-Za-z]", source.text):
                raise
            tree = latex_tree(source, 0, len(source.text), names, closed)
        trees.append(tree)
    return trees


def _is_plain(tree: Node, names: Mapping[str, Term]) -> bool:
    """Whether no name is a run of declared letters, and no number is called as a function."""
    for node in walk(tree):
        if node.kind == "call" and node.parts[0].value in names and not parameter_sorts(names[node.parts[0].value])[0]:
            return node.parts[0].value in CALLED
        if node.kind == "name" and node.value not in names and node.value not in CALLED:
            letters = re.sub(r"_\w", "", node.value)
            if len(letters) > 1 and all(letter in names for letter in letters):
                return False
    return True


def _read_trees(
    sources: Sequence[Source],
    trees: Sequence[Node],
    names: Mapping[str, Term],
    free: dict[str, Term] | None,
    setting: Setting,
) -> Reading:
    readers = [Reader(source, names, free=free, setting=setting) for source in sources]
    for position, size in setting.named_sizes:
        setting.sizes.append(readers[position].read(size, INTEGER))
    stated = setting.stated
    for reader, tree in zip(readers[:-1], trees, strict=False):
        is_plain_list = tree.kind == "list" and not is_latex(reader.source.text)
        formulas = [reader.read(node, BOOL) for node in (reader.separate(tree.parts) if is_plain_list else [tree])]
        stated += [formula for formula in formulas if formula is not TRUE or tree.kind != "chain"]
    given = [order.constant for order in setting.orders]
    hypotheses = setting.hypotheses = list(stated)  # `as n -> infinity` takes some of them away
    goal = readers[-1].read(trees[-1], BOOL)
    _refuse_hidden_dependence(readers[-1], trees[-1], hypotheses, goal)
    supplied = [*(make("gt", constant, number(0)) for constant in given), *setting.supplied]
    if setting.dimension is not None:
        variables = Claim((*hypotheses, *supplied), goal).variables
        supplied = [*dimension_assumptions(readers[-1], variables), *supplied]
    supplied = [formula for formula in dict.fromkeys(supplied) if formula not in hypotheses]
    claim = Claim((*hypotheses, *supplied), goal)
    if len(setting.orders) > len(given):
        claim = _with_absolute_constants(readers[-1], trees[-1], claim, given)
    return Reading(claim, tuple(supplied), hypotheses=(*stated, *supplied), trees=trees)


def _refuse_hidden_dependence(reader: Reader, tree: Node, hypotheses: Sequence[Term], goal: Term) -> None:
    """Under `y = x^2`, a reader lets y move with the x of an integral or a derivative, and the kernel would not."""
    equations = [part for formula in hypotheses for part in conjuncts(formula) if part.op == "eq"]
    for part in subterms(goal) if equations else ():
        if part.op not in BINDERS or part.op in ("forall", "exists", "fun"):
            continue
        for equation in equations:
            names = {var.name for var in equation.free}
            tied = [var.name for var in equation.free & part.args[0].free if var.sort.name != "->"]
            if part.name in names and (others := sorted(set(tied) - {part.name})):
                message = f"an assumption ties `{others[0]}` to `{part.name}`, which is also a bound variable here"
                raise reader.error(tree, message, f"write `{others[0]}` out, or rename the bound variable")


def dimension_assumptions(reader: Reader, variables: Iterable[Term]) -> list[Term]:
    """If some formula needed the dimension, every vector and matrix has it."""
    size = reader.setting.dimension
    if size is None:
        return []
    assumptions = [make("ge", size, number(1))]
    for var in variables:
        sorts, result = parameter_sorts(var)
        letters = {"integer": "i", "'outcome": "w"}
        points = [variable(f"{letters.get(sort.name, 'x')}#{at}", sort) for at, sort in enumerate(sorts)]
        for measure in {VEC: ["dim"], MAT: ["rows", "columns"]}.get(result, []):
            formula = make("le", reader.symbol(measure, applied(var, *points)), size)
            for point in reversed(points):
                formula = binder("forall", point, formula)
            assumptions.append(formula)
    return assumptions


def _with_absolute_constants(reader: Reader, tree: Node, claim: Claim, given: Sequence[Term]) -> Claim:
    """The constants of the goal's orders come before all variables but those that they may depend on."""
    orders = reader.setting.orders[len(given) :]
    parameters = {frozenset(order.parameters) for order in orders}
    inherited = {parameter for order in reader.setting.orders[: len(given)] for parameter in order.parameters}
    if len(parameters) > 1 or not inherited <= next(iter(parameters)):
        raise reader.error(tree, "the orders of a claim must all have one subscript", "state each by itself")
    kept, constants = {*given, *parameters.pop()}, [order.constant for order in orders]
    parts = [part for formula in claim.assumptions for part in conjuncts(formula)]
    outer = [part for part in parts if part.free <= kept]
    hypotheses = with_domains([part for part in parts if part not in outer])
    goals = []
    for part in conjuncts(claim.goal):
        goal, own = under(hypotheses, part), [constant for constant in constants if constant in part.free]
        for var in sorted(goal.free - kept - set(own), key=lambda var: var.name, reverse=True):
            goal = binder("forall", var, goal)
        goal = joined("and", [*(make("gt", constant, number(0)) for constant in own), goal])
        for constant in reversed(own):
            goal = binder("exists", constant, goal)
        goals.append(goal)
    return Claim(tuple(outer), joined("and", goals))
