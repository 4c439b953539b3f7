"""Whether a claim beyond scalars holds at given values, in numpy and mpmath. Of the kernel it uses only the terms.

The interpreter of `tests/library/` does the work. What it lacks is first rewritten into symbols that are defined here.
"""

import operator
from functools import cache, partial

import numpy as np

from certify.kernel.sorts import BOOL, INTEGER, REAL, arrow
from certify.kernel.terms import TRUE, conjuncts, make
from tests.library import linear_models as linear
from tests.library import models, random_models

from . import analysis
from .objects import NoModel, tabulated
from .oracle import Undefined, Unsure

TIE, CLEAR = 1e-11, 1e-6  # two numbers are equal if they are nearer than the first, and differ if beyond the second
INTEGERS = range(-14, 15)  # stands for all of them: every sequence of a model is constant beyond it
RELATIONS = ("lt", "le", "gt", "ge", "eq", "ne")
SIDES = {"limit": (-1, 1), "limit_below": (-1,), "limit_above": (1,)}
EXTREMA = {"sup": 1, "greatest": 1, "inf": -1, "least": -1}
INTERPRETED = {"num", "bound", "symbol", "fun", "apply", "forall", "exists", "and", "or", "implies", "not", "true"}
INTERPRETED |= {"false", "add", "sub", "mul", "neg", "abs", "min", "max", "greatest", "least", "sum", "product"}
INTERPRETED |= {"greatest_exists", "least_exists"}


def _compare(relation, a, b):
    if isinstance(a, tuple):
        a, b = np.linalg.norm(linear.SYMBOLS["+"](a, linear.times(-1, b))), 0
    if not (isinstance(a, int) and isinstance(b, int)):
        gap = abs(a - b) / max(1, min(abs(a), abs(b)))
        if TIE < gap < CLEAR or 0 < max(abs(a), abs(b)) < 1e-18:
            raise Unsure
        if gap <= TIE:
            a = b
    return getattr(operator, relation)(a, b)


def _index(x):
    if abs(x) > 200 or x != int(x):
        raise Unsure
    return int(x)


def _extremum(op, f, low, low_closed, high, high_closed):
    sign, ends = EXTREMA[op], ((low, low_closed), (high, high_closed))
    return sign * analysis.supremum(lambda x: sign * f(x), ends, attained=op in ("greatest", "least"))


def _exists(value):
    try:
        value(0)
    except Undefined:
        return False
    return True


def _attained(exists, value):
    if not exists:
        raise Undefined
    return value


def _mean_vector(P, X):
    return linear.packed(sum(weight * linear.vec(X(w)) for w, weight in P.atoms.items()))


SYMBOLS = {
    **{name: random_models.SYMBOLS[name] for name in ("indicator", "Pr", "mean", "integrable", "integrable_vector")},
    **{name: random_models.SYMBOLS[name] for name in ("covariance", "known", "conditional", "conditioned_on")},
    **{name: random_models.SYMBOLS[name] for name in ("independent_pair", "independent_family")},
    **linear.SYMBOLS,
    **{op: partial(_compare, op) for op in RELATIONS},
    **{op: partial(_extremum, op) for op in EXTREMA},
    **{op: partial(analysis.limit, sides) for op, sides in SIDES.items()},
    **{op: getattr(analysis, op) for op in ("integral", "series", "derivative")},
    **analysis.FUNCTIONS,
    "attained": _attained,
    "mean_vector": _mean_vector,
    "index": _index,
    "exists": _exists,
}


def _call(name, sort, *args):
    for arg in reversed(args):
        sort = arrow(arg.sort, sort)
    term = make("symbol", data=(name, sort))
    for arg in args:
        term = make("apply", term, arg)
    return term


def _ends(formula):
    """The ends of a range such as `0 < x <= c`, each followed by whether it belongs to the range."""
    ends = {"low": [make("minus_infinity"), make("false")], "high": [make("infinity"), make("false")]}
    seen = set()
    for part in (part for part in conjuncts(formula) if part is not TRUE):
        if part.op not in ("lt", "le", "gt", "ge"):
            raise Unsure
        small, large = part.args if part.op in ("lt", "le") else reversed(part.args)
        side, x, end = ("high", small, large) if small.loose else ("low", large, small)
        if x.op != "bound" or x.data[0] != 0 or end.loose or side in seen:
            raise Unsure
        seen.add(side)
        ends[side] = [end, make("true" if part.op in ("le", "ge") else "false")]
    return [*ends["low"], *ends["high"]]


@cache
def _lowered(t):
    """The term with a symbol for each variable, and for each operation that the interpreter is not to compute."""
    op = t.op.removesuffix("_exists")
    if op == "var":
        return _call(f"${t.name}", t.sort)
    if op in (*SIDES, "integral", "series", "derivative") or (op in EXTREMA and t.data[1] == REAL):
        if op != t.op:
            if t.loose:
                raise Unsure
            value = _lowered(make(op, *t.args, data=t.data))
            return _call("exists", BOOL, make("fun", value, data=("_", REAL)))
        others = _ends(t.args[1]) if op in EXTREMA else t.args[1:]
        return _call(op, t.sort, make("fun", _lowered(t.args[0]), data=t.data), *map(_lowered, others))
    args = [_lowered(arg) for arg in t.args]
    if op in ("sum", "product"):
        args[1:] = [_call("index", INTEGER, end) for end in args[1:]]
    if op in ("greatest", "least") and op == t.op:  # the interpreter gives an empty range the value 0
        return _call("attained", t.sort, *(make(name, *args, data=t.data) for name in (f"{op}_exists", op)))
    if t.op in INTERPRETED and (op != "symbol" or t.name in SYMBOLS):
        return make(t.op, *args, data=t.data) if args else t
    if op not in (*RELATIONS, *analysis.FUNCTIONS):
        raise Unsure
    return _call(op, t.sort, *args)


def evaluate(term, values, outcomes=1):
    """The value of a term, given those of its variables."""

    def domain(binder):
        sort = binder.data[1]
        if sort != INTEGER and not sort.name.startswith("'"):
            raise Unsure
        return INTEGERS if sort == INTEGER else range(outcomes)

    variables = {f"${var.name}": partial(lambda value: value, value) for var, value in values.items()}
    return models.interpret(_lowered(term), domain, SYMBOLS | variables)(())


def status(claim, values, outcomes):
    """`outside` the assumptions, `holds`, `fails` or `unsure`."""
    met = False
    try:
        met = all(evaluate(assumption, values, outcomes) for assumption in claim.assumptions)
        if not met:
            return "outside"
        return "holds" if evaluate(claim.goal, values, outcomes) else "fails"
    except Undefined:
        return "fails" if met else "outside"
    except NoModel:
        return "outside"
    except (Unsure, OverflowError):
        return "unsure"


def status_at_witness(claim, witness, model):
    try:
        values = {var: evaluate(term, {}) for var, term in witness.items()}
        if model:
            values |= {var: tabulated(model, var, lambda term: evaluate(term, {})) for var in model.tables}
            values |= {var: evaluate(term, values, model.outcomes) for var, term in model.definitions.items()}
        values |= {var: _index(x) for var, x in values.items() if var.sort == INTEGER}
    except (Undefined, NoModel):
        return "outside"
    except (Unsure, OverflowError):
        return "unsure"
    return status(claim, values, model.outcomes if model else 1)
