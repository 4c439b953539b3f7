"""Random rules on false sequents. Whatever a rule leaves of a false sequent, one part must be false too."""

from fractions import Fraction
from itertools import islice

from certify.kernel.errors import Rejected
from certify.kernel.scalar.context import EMPTY, RELATIONS, Comparison
from certify.kernel.scalar.polynomials import ONE, constant, variable
from certify.kernel.scalar.rules import RULES
from certify.kernel.scalar.rules.algebra import Product
from certify.kernel.scalar.rules.analysis import Bound
from certify.kernel.scalar.rules.theorems import THEOREMS
from certify.kernel.scalar.translation import sequents, value

from . import oracle
from .claims import INTEGERS, NUMBERS, REALS, false_claim, random_term, sample, text
from .verdicts import Fault

# These carry a counterexample to the same point of one of their goals. The others move it along a variable.
POINTWISE = {"have", "keep", "split", "cases", "contradiction", "substitute", "simplify", "combine", "increasing"}
POINTWISE |= {"sturm", "enclose", "theorem", "define", "telescope"}
INDEX = variable("m", True)


def _atoms(p):
    for m in p.terms:
        for a, _ in m.powers:
            yield a
            for arg in a.args:
                yield from _atoms(arg)


def _is_swollen(s):
    """Repeated substitution soon makes a sequent that would take the oracle minutes."""
    facts = [known for known in (*s.ctx.statements, s.goal) if isinstance(known, Comparison)]
    return any(next(islice(_atoms(fact.poly), 150, None), None) for fact in facts)


def _arguments(rng, rule, s):
    """Arguments of the right types, made from the parts of the sequent."""
    facts = [known for known in s.ctx.statements if isinstance(known, Comparison)]
    g, atoms = s.goal.poly, [a for fact in (*facts, s.goal) for a in _atoms(fact.poly)] or [variable("x")]
    variables = sorted(s.variables, key=repr) or [variable("x")]
    v = rng.choice(variables)

    def poly():
        a = rng.choice(atoms)
        parts = [a.poly, rng.choice([*a.args, g]), rng.choice([*facts, s.goal]).poly, constant(rng.choice(NUMBERS))]
        if rng.random() < 0.15:
            return value(EMPTY, random_term(rng, 2, REALS + INTEGERS))
        return rng.choice(parts) + rng.choice([0, 0, 0, 1, -1])

    def fact():
        return rng.choice([*facts, Comparison(poly(), rng.choice(RELATIONS))])

    def bound(upper):
        n, d, _ = s.ctx.range(v.poly)[upper]
        end = poly() if rng.random() < 0.2 else constant(Fraction(n, d)) if d else None
        return Bound(end, upper, rng.random() < 0.3)

    flag, side, part = rng.random() < 0.3, rng.random() < 0.5, poly()
    match rule:
        case "have":
            return ((fact(), fact()),)
        case "keep":
            return (tuple(i for i in range(len(s.ctx.statements)) if rng.random() < 0.8),)
        case "split":
            return (Comparison(part, rng.choice(RELATIONS)),)
        case "cases":
            return (rng.randint(-1, len(s.ctx.statements)),)
        case "define":
            return f"u{rng.randrange(10**9)}", part
        case "substitute":
            old = rng.choice(atoms)
            return old, old.poly + fact().poly * rng.choice([1, -1]) if side else part
        case "combine":
            first = Product(part, (fact(),))
            rest = g - part * first.facts[0].poly * (ONE if flag else part)
            return ONE, (first, Product(ONE, (Comparison(rest, rng.choice(RELATIONS)),)))
        case "increasing":
            return rng.choice(["exp", "log", "power"]), g + part, part, constant(rng.choice(NUMBERS))
        case "enclose":
            tree = rng.choice([(-1,), (0, -1, -1), (0, -2, -1), (0, 0, -1, -1, -3), (-2,)])
            return tuple(variables), tree, rng.randint(0, 5), 64
        case "monotone":
            return v, bound(side), (bound(not side),), flag
        case "concave":
            return v, bound(False), bound(True), ONE if side else part, flag
        case "induction":
            return v, rng.choice([1, 1, 2, -1]), constant(rng.choice(NUMBERS))
        case "telescope":
            term, partial = (value(EMPTY, random_term(rng, 1, INTEGERS[:1])) * INDEX.poly for _ in range(2))
            return INDEX, term, partial, constant(rng.randint(0, 2)), part, rng.choice([">=", "="])
        case "theorem":
            name = rng.choice(sorted(THEOREMS))
            return name, tuple(poly() for _ in range(THEOREMS[name].__code__.co_argcount - 1))
    return ()


def _failure(rng, goals, point, moved):
    """A goal and a point at which the oracle finds it false. Else whether each goal was seen to hold at the point."""
    settled = True
    for goal in reversed(goals):
        new = [v for v in sorted(goal.variables, key=repr) if v.data[0] not in point or v is moved]
        for _ in range(12 if new else 1):
            near = {v.data[0]: sample(rng, v.data[1], [*NUMBERS, *filter(oracle.exact, point.values())]) for v in new}
            if found := oracle.breaks(goal, point | near):
                return goal, point | near
            settled &= found is False and not new
    return settled


def walk(rng):
    """Follow a counterexample through random rules. It must never be lost, nor reach a goal that is called evident."""
    claim, point = false_claim(rng)
    try:
        goals = sequents(claim)
    except Rejected:
        return "refused"
    rule, arguments, outcome = "claim", (), "no rule applied"
    for _ in range(10):
        if rule == "define":
            try:
                point = point | {arguments[0]: oracle.polynomial(arguments[1], point)}
            except (oracle.Undefined, oracle.Unsure):
                break
        variables = frozenset().union(*(goal.variables for goal in goals))
        if len({v.data[0] for v in variables}) < len(variables):  # the oracle cannot tell an integer n from a real n
            break
        found = _failure(rng, goals, point, None if rule in POINTWISE or rule == "claim" else arguments[0])
        evident = [goal.ctx.evident(goal.goal) for goal in goals]
        lost = found is True and (rule in POINTWISE or rule == "claim")
        if lost or all(evident) or (type(found) is tuple and evident[goals.index(found[0])]):
            raise Fault(f"{rule}{arguments} lost the counterexample {point} of {text(claim)}")
        if type(found) is not tuple or _is_swollen(found[0]):
            break
        s, point = found
        for _ in range(4):
            try:
                goals = RULES[rule := rng.choice(sorted(RULES))](s, *(arguments := _arguments(rng, rule, s)))
                outcome = "followed"
                break
            except Rejected:
                continue
        else:
            break
        point = {name: x for name, x in point.items() if any(name == v.data[0] for v in s.variables)}
    return outcome
