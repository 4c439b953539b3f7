"""Random claims, most of them near-misses of true ones, and the points at which the oracle tries them."""

from fractions import Fraction
from functools import cache

from flint import fmpq

from certify.kernel import terms
from certify.kernel.errors import Rejected
from certify.kernel.printing import show
from certify.kernel.terms import INTEGER, Claim, bind, make, number, rewrite, substitute, subterms, variable
from certify.language import parse_claim

from . import oracle

# Assumptions, then the goal. Most are tight, so that a small change makes them false at few points.
TRUE_CLAIMS = """
exp(x) >= 1 + x | x > -1; log(1 + x) <= x | x > 0; log(x) >= 1 - 1/x | x >= 0; log(1 + x) >= x - x^2/2
x >= 0; exp(x) >= 1 + x + x^2/2 | 0 <= x <= 1; exp(-x) <= 1 - x/2 | x > 0; x*log(x) >= -1/e | x > 1; log(x) > 0
x^2 + y^2 >= 2*x*y | x >= 0; y >= 0; sqrt(x*y) <= (x + y)/2 | x >= 0; y >= 0; sqrt(x + y) <= sqrt(x) + sqrt(y)
x > 0; x + 1/x >= 2 | 0 < x < y; 1/y < 1/x | 0 <= x <= 1; x*(1 - x) <= 1/4 | x^4 - 2*x^2 + 1 >= 0 | x^2 - x + 1/4 >= 0
x != 0; x/x = 1 | x >= 0; sqrt(x^2) = x | sqrt(x^2) = abs(x) | x >= 0; sqrt(x)^2 = x | x > 0; exp(log(x)) = x
x > 0; y > 0; log(x*y) = log(x) + log(y) | x*y > 0; log(x*y) = log(abs(x)) + log(abs(y)) | x != 0; 1/x^2 > 0
x >= 0; y >= 0; sqrt(x*y) = sqrt(x)*sqrt(y) | x > 0; (x^y)^2 = x^(2*y) | x >= 0; (x^2)^(1/4) = sqrt(x)
x > 0; x^0 = 1 | n >= 1; 0^n = 0 | (-1)^(2*n) = 1 | n >= 0; x >= 0; x^n >= 0 | x < 0; x^(2*n + 1) < 0
x = 0 or 1/x^2 > 0 | x > 0 or x <= 0 | x*y = 0; x != 0; y = 0 | x < 0 or x > 1; x^2 > x | not (x > 1 and x^2 <= 1)
abs(x + y) <= abs(x) + abs(y) | max(x, y) + min(x, y) = x + y | max(x, y) >= (x + y)/2 | abs(x*y) = abs(x)*abs(y)
floor(x) <= x | ceil(x) < x + 1 | floor(x + n) = floor(x) + n | x >= 1; floor(x) > x/2 | floor(n/2) >= (n - 1)/2
n > 0; n >= 1 | n^2 >= n | 2*n != 1 | n > k; n >= k + 1 | 0 < n < 3; n = 1 or n = 2 | 2*n > 3; n >= 2
n >= 0; 2^n >= n + 1 | n >= 4; 2^n >= n^2 | n >= 1; factorial(n) >= 2^(n - 1) | n >= 1; (1 + 1/n)^n < e
n >= 0; x >= -1; (1 + x)^n >= 1 + n*x | n >= 1; factorial(n) >= (n/e)^n | x > 0; gamma(x + 1) = x*gamma(x)
0 <= k <= n; binomial(n, k) >= 1 | 1 <= k <= n; binomial(n, k) >= (n/k)^k | n >= 0; binomial(n, 2) = n*(n - 1)/2
0 <= n < k; binomial(n, k) = 0 | 0 <= k <= n; binomial(n, k) = binomial(n, n - k) | x >= 2; gamma(x) >= 1
n >= 0; sum(i, i, 1, n) = n*(n + 1)/2 | n >= 0; sum(1, i, 1, n) = n | n >= 1; sum(1/i, i, 1, n) <= 1 + log(n)
n >= 1; sum(1/i^2, i, 1, n) <= 2 - 1/n | n >= 0; sum(binomial(n, i), i, 0, n) = 2^n | sum(x*i, i, 1, 3) = 6*x
n >= 0; sum(2^i, i, 0, n) = 2^(n + 1) - 1 | sum(i^2, i, k, n) >= 0 | n < k; sum(1/x, i, k, n) = 0
n >= 1; sum(i*x, i, 1, n) = x*sum(j, j, 1, n) | n >= 1; sum(sum(i, j, 1, i), i, 1, n) >= 1
x >= 0; sin(x) <= x | cos(x) >= 1 - x^2/2 | sin(x)^2 + cos(x)^2 = 1 | 0 <= x <= 3/2; tan(x) >= x | sin(x) <= 1
0 < x < pi; sin(x) > 0 | cos(x + pi) = -cos(x) | x >= 0; atan(x) <= x | atan(x) < pi/2 | 0 <= x <= 1; cos(x) > 1/2
cosh(x) >= 1 | cosh(x) <= exp(x^2/2) | x >= 0; tanh(x) <= x | x >= 0; sinh(x) >= x | x >= 0; erfc(x) <= exp(-x^2)
erf(x) < 1 | erf(-x) = -erf(x) | x >= 2; log2(x) >= 1 | 0 <= x <= 1; x^2 <= x | x >= 1; y >= 0; x^y >= 1
0 < x < 1; -x*log(x) - (1 - x)*log(1 - x) <= log(2) | 1 <= x <= 2; 0 <= y <= 1; x*exp(y) - sin(x*y) > 1/2
x = y + 1; x^2 - y^2 = x + y | x^2 = 4; x >= 0; x = 2 | x^2 <= 1; x <= 1 | 1/x > 1; x < 1 | log(x) <= 0; x > 0
x^3 >= 8; x >= 2 | sqrt(x) < 2; x < 4 | x*y >= 1; x > 0; y > 0 | x >= 1; x*exp(-x) <= 1/e | x > 0; x/(1 + x) < 1
"""
REALS, INTEGERS = [variable("x"), variable("y")], [variable("n", INTEGER), variable("k", INTEGER)]
NUMBERS = [Fraction(q) for q in "0 0 1 1 -1 2 2 -2 3 4 5 1/2 -1/2 3/2 1/3 1/4 10".split()]  # noqa: SIM905
NUDGES = [Fraction(q) for q in ("1", "1", "1/2", "1/10", "1/1000", "1e-12", "1e-25")]
UNARY = [*sorted(terms.UNARY), *["neg", "sqrt", "log", "exp", "abs"] * 3]
BINARY = [*sorted(terms.BINARY), *["add", "sub", "mul", "div", "pow"] * 4]
RELATIONS = sorted(terms.RELATIONS)


def stated(line):
    """The claim `assumption; ...; goal`, in which n, k and m are integers."""
    *assumptions, goal = line.split(";")
    return parse_claim(goal, assumptions, integers=["n", "k", "m"])


def text(claim):
    return "; ".join(show(t, claim.variables) for t in (*claim.assumptions, claim.goal))


@cache
def true_claims():
    return [stated(part) for line in TRUE_CLAIMS.strip().splitlines() for part in line.split("|")]


def numeral(q):
    return number(fmpq(q.numerator, q.denominator))


def random_term(rng, depth, variables):
    if depth == 0 or rng.random() < 0.15:
        kind = rng.random()
        return rng.choice(variables) if kind < 0.6 else numeral(rng.choice(NUMBERS)) if kind < 0.96 else make("pi")
    if (kind := rng.random()) < 0.05:
        i = variable(rng.choice("ij"), INTEGER)
        limits = [number(rng.randint(0, 3)), rng.choice([INTEGERS[0], INTEGERS[0], number(3)])]
        return bind("sum", i, random_term(rng, depth - 1, [i, i, *variables]), *limits[:: rng.choice([1, 1, 1, -1])])
    op, count = (rng.choice(UNARY), 1) if kind < 0.4 else (rng.choice(BINARY), 2)
    return make(op, *(random_term(rng, depth - 1, variables) for _ in range(count)))


def random_bounds(rng, variables):
    """Numerical bounds, and now and then another comparison."""
    found = []
    for v in variables:
        low, high = sorted(rng.sample(NUMBERS, 2))
        sides = [make(rng.choice(["ge", "gt"]), v, numeral(low)), make(rng.choice(["le", "lt"]), v, numeral(high + 1))]
        found += [side for side in sides if rng.random() < 0.6]
    if rng.random() < 0.4:
        found.append(make(rng.choice(RELATIONS), *(random_term(rng, rng.randint(0, 2), variables) for _ in range(2))))
    return tuple(found)


def _slip(rng, t):
    if t.op == "num":
        return numeral(oracle.value(t, {}) + rng.choice(NUDGES) * rng.choice([1, -1]))
    if t.op in terms.RELATIONS and rng.random() < 0.3:
        return make(t.op, t.args[0], make(rng.choice(["add", "sub"]), t.args[1], numeral(rng.choice(NUDGES))))
    if t.op in terms.RELATIONS and rng.random() < 0.7:
        return make({"le": "lt", "lt": "le", "ge": "gt", "gt": "ge", "eq": "le", "ne": "ge"}[t.op], *t.args)
    for family in (RELATIONS, UNARY, BINARY, ["and", "or", "implies"]):
        if t.op in family:
            return make(rng.choice(family), *t.args)
    return rng.choice(REALS + INTEGERS) if t.op == "var" else t


def near_miss(rng, claim):
    """The claim with one slip: a lost assumption, or another number, relation, function or variable."""
    parts = [*claim.assumptions, claim.goal]
    position = rng.randrange(len(parts))
    if position < len(parts) - 1 and rng.random() < 0.2:
        del parts[position]
    else:
        places = subterms(parts[position])
        old = rng.choice([*places, *(t for t in places if t.op == "num" or t.op in terms.RELATIONS)] + places[-1:] * 2)
        parts[position] = rewrite(parts[position], lambda t, _: _slip(rng, t) if t is old else None)
    return Claim(tuple(parts[:-1]), parts[-1])


def _near_extreme(rng):
    """A random term, bounded by the least value that it was seen to take."""
    variables = rng.sample(REALS + INTEGERS[:1], rng.choice([1, 1, 2]))
    claim = Claim(random_bounds(rng, variables), make("ge", random_term(rng, rng.randint(1, 3), variables), number(0)))
    seen = []
    for point in points(rng, claim, 6):
        if oracle.status(claim._replace(goal=make("le", claim.goal.args[0], number(10**9))), point) == "holds":
            least = oracle.value(claim.goal.args[0], point)
            seen.append(least if oracle.exact(least) else Fraction(int(max(least, -(10**9)) * 1000), 1000))
    bound = numeral(max(min(seen, default=0), -(10**9)))
    return claim._replace(goal=make(rng.choice(["ge", "gt", "ne"]), claim.goal.args[0], bound))


def random_claim(rng):
    if rng.random() < 0.25:
        return _near_extreme(rng)
    claim = rng.choice(true_claims())
    reals = [v for v in claim.variables if v in REALS]
    if reals and rng.random() < 0.6:
        values = {rng.choice(reals): random_term(rng, rng.choice([1, 1, 2]), REALS + INTEGERS[:1])}
        claim = Claim(tuple(substitute(t, values) for t in claim.assumptions), substitute(claim.goal, values))
    try:
        for _ in range(rng.choice([0, 1, 1, 1, 2])):
            claim = near_miss(rng, claim)
    except Rejected:
        pass
    return claim


def sample(rng, integer, landmarks=NUMBERS):
    """A number at, near or far from the landmarks."""
    q, kind = rng.choice(landmarks), rng.random()
    if kind > 0.5:
        q += rng.choice([1, -1]) * (rng.choice(NUDGES) if kind < 0.7 else Fraction(rng.randrange(1, 200), 37))
    return Fraction(round(q)) if integer else q


def points(rng, claim, count):
    numerals = [t for t in subterms(*claim.assumptions, claim.goal) if t.op == "num"]
    landmarks = NUMBERS + [oracle.value(t, {}) for t in numerals] * 4
    for _ in range(count if claim.variables else 1):
        yield {v.name: sample(rng, v.sort == INTEGER, landmarks) for v in claim.variables}


def counterexample(rng, claim, count=24):
    return next((point for point in points(rng, claim, count) if oracle.status(claim, point) == "fails"), None)


def false_claim(rng):
    """A claim, and a point at which the oracle finds that it fails."""
    while (point := counterexample(rng, claim := random_claim(rng), 12)) is None:
        pass
    return claim, point
