"""Random claims beyond scalars, in LaTeX: a true pattern with random parts, and often one slip."""

import re

from certify.audit.options import Question

SORTS = {
    **dict.fromkeys("uvw", "vec"),
    **dict.fromkeys("AB", "mat"),
    **dict.fromkeys("ab", "integer -> real"),
    **dict.fromkeys("XY", "random real"),
    **dict.fromkeys("GH", "event"),
    **{"g": "integer -> vec", "f": "vec -> real", "V": "random vec", "Z": "integer -> random real", "n": "integer"},
}

# What may stand for `@name`. Each occurrence in one claim gets the same part.
_VECTORS = ["u", "v", "w", "(u + v)", "(u - w)", "(2 v - u)", "(c u)", "(v + c w)", "(A u)", "(u - B v)"]
_MATRICES = ["A", "A", "B", "(A + B)", "(A B)", "(A - 2 B)", r"(A^\top)", "(c A)", r"(u v^\top)"]
_ITEMS = ["a_i", "b_i", "(a_i + b_i)", "(a_i - c)", "(a_i b_i)", "(2 b_i)", "|a_i|", "a_{i+1}", "(i a_i)"]
_RANDOM = ["X", "Y", "(X + Y)", "(X - c)", "(2 X - Y)", "(X Y)", "|X|", "(c Y)", r"(X \mathbf{1}_G)"]
_POSITIVE = ["p", "q", "(2 p)", "(p + q)", "(p + 1)", "(p q)", "(p/2)", "(2)", "(3)", "(1)"]
PARTS = {
    **dict.fromkeys("uv", _VECTORS),
    **dict.fromkeys("AB", _MATRICES),
    **dict.fromkeys("ab", _ITEMS),
    **dict.fromkeys("XY", _RANDOM),
    **dict.fromkeys("pq", _POSITIVE),
    **dict.fromkeys("GH", ("G", "H", "G^c", r"(G \cap H)", r"(G \cup H^c)")),
    "g": ["g_i", "(g_i - u)", "(c g_i)", "(a_i g_i)", "(g_{i+1} - g_i)"],
    "r": [r"\frac{p}{p + 1}", r"\frac{1}{q + 2}", r"\frac{1}{2}", r"\frac{p}{p + q}"],  # between 0 and 1
}
SHORT = {"SUM": r"\sum_{i=1}^n", "MAX": r"\max_{1 \le i \le n}", "PROD": r"\prod_{i=1}^n", "EE": r"\mathbb{E}"}
SHORT |= {"VAR": r"\operatorname{Var}", "COV": r"\operatorname{Cov}", "TR": r"\operatorname{tr}"}

# A claim, then its assumptions, apart by semicolons. The parameters p and q are assumed positive, and n at least 1.
PATTERNS = {
    "vectors": r"""
        \|@u + @v\| \le \|@u\| + \|@v\|
        \langle @u, @v \rangle \le \|@u\| \|@v\|
        \|@u - @v\|^2 = \|@u\|^2 - 2 \langle @u, @v \rangle + \|@v\|^2
        \|@u + @v\|^2 \le (1 + @p) \|@u\|^2 + (1 + 1/@p) \|@v\|^2
        2 \langle @u, @v \rangle \le @p \|@u\|^2 + \|@v\|^2/@p
        \|@u\| - \|@v\| \le \|@u - @v\|
        \langle @u, @v \rangle \le \|@u\|_1 \|@v\|_\infty
        \|@u\|_\infty \le \|@u\|_1
        \|@u - @v\| \le p + q; \|@u\| \le p; \|@v\| \le q
        f(u) + \langle \nabla f(u), v - u \rangle \le f(v); f is convex
        f(v) \le f(u) + \langle \nabla f(u), v - u \rangle + \frac{p}{2} \|v - u\|^2; f is $p$-smooth
        \langle \nabla f(u) - \nabla f(v), u - v \rangle \ge p \|u - v\|^2; f is $p$-strongly convex""",
    "matrices": r"""
        \|@A @u\| \le \|@A\| \|@u\|
        \|@A + @B\| \le \|@A\| + \|@B\|
        \|@A @B\|_F \le \|@A\| \|@B\|_F
        \|@A\| \le \|@A\|_F
        TR(@A @B) = TR(@B @A)
        TR(@A^\top @A) = \|@A\|_F^2
        \langle @A @u, @v \rangle = \langle @u, @A^\top @v \rangle
        @u^\top A @u \le \lambda_{\max}(A) \|@u\|^2; A is symmetric
        @u^\top A @u \le @u^\top B @u; A \preceq B
        u^\top A^{-1} u \le \|u\|^2/p; p I \preceq A
        2 u^\top A v \le u^\top A u + v^\top A v; 0 \preceq A
        \lambda_{\min}(A) + \lambda_{\min}(B) \le \lambda_{\min}(A + B); A is symmetric; B is symmetric""",
    "sequences": r"""
        (SUM @a)^2 \le n SUM @a^2
        (SUM @a @b)^2 \le (SUM @a^2) (SUM @b^2)
        |SUM @a| \le SUM |@a|
        SUM (@a - 2 @b) = (SUM @a) - 2 (SUM @b)
        SUM (a_{i+1} - a_i) = a_{n+1} - a_1
        SUM @a \le n MAX @a
        MAX (@a + @b) \le (MAX @a) + (MAX @b)
        MAX |@a| \le SUM |@a|
        PROD (1 + a_i) \le \exp(SUM a_i); \forall i \ge 1: a_i \ge 0
        1 - SUM a_i \le PROD (1 - a_i); \forall i \ge 1: 0 \le a_i \le 1
        \|SUM @g\| \le SUM \|@g\|
        \|SUM @g\|^2 \le n SUM \|@g\|^2
        a_n \le p^n a_0; \forall i \ge 0: a_{i+1} \le p a_i
        SUM b_i \le a_1 - a_{n+1}; \forall i \ge 1: a_{i+1} \le a_i - b_i""",
    "probability": r"""
        EE[@X]^2 \le EE[@X^2]
        EE[@X @Y]^2 \le EE[@X^2] EE[@Y^2]
        EE[2 @X - @Y] = 2 EE[@X] - EE[@Y]
        VAR(@X) = EE[@X^2] - EE[@X]^2
        VAR(@X + @Y) = VAR(@X) + VAR(@Y) + 2 COV(@X, @Y)
        VAR(X - c Y) = VAR(X) + c^2 VAR(Y); X and Y are independent
        \Pr(@X \ge @p) \le EE[@X]/@p; @X \ge 0
        \Pr(|@X - EE[@X]| \ge p) \le VAR(@X)/p^2
        \Pr(@X \ge c) \le \exp(-p c) EE[\exp(p @X)]
        \Pr(@G \cup @H) \le \Pr(@G) + \Pr(@H)
        \Pr(@G \cap @H) \ge \Pr(@G) + \Pr(@H) - 1
        \Pr(@X + @Y > 2 c) \le \Pr(@X > c) + \Pr(@Y > c)
        \exp(EE[@X]) \le EE[\exp(@X)]
        EE[\|V - @u\|^2] = EE[\|V - EE[V]\|^2] + \|EE[V] - @u\|^2
        \Pr(MAX Z_i > c) \le SUM \Pr(Z_i > c)
        EE[SUM Z_i] \le n c; \forall i \ge 1: EE[Z_i] \le c
        EE[EE[@X \mid Y]] = EE[@X]
        EE[Y EE[X \mid Y]] = EE[X Y]
        EE[EE[@X \mid Y]^2] \le EE[@X^2]""",
    "integrals": r"""
        \int_0^\infty \exp(-@p x) \, dx = 1/@p
        \int_0^\infty x^2 \exp(-@p x) \, dx = 2/@p^3
        \int_1^\infty x^{-1 - @p} \, dx = 1/@p
        \int_0^1 x^{@p - 1} \, dx = 1/@p
        \int_0^{@q} \frac{1}{x + @p} \, dx = \log(1 + @q/@p)
        \int_{-\infty}^\infty \exp(-@p x^2) \, dx = \sqrt{\pi/@p}
        \int_{@p}^\infty \exp(-x^2/2) \, dx \le \exp(-@p^2/2)/@p
        \int_0^{@p} \frac{1}{1 + x^4} \, dx \le @p
        \int_0^\infty \frac{1}{x^2 + @p^2} \, dx = \frac{\pi}{2 @p}
        \int_0^{@p} \log(x) \, dx = @p \log(@p) - @p
        \int_0^1 \exp(-x^3) \, dx \le 0.81
        SUM \frac{1}{i + @p} \le \int_0^n \frac{1}{x + @p} \, dx""",
    "series": r"""
        \sum_{k=0}^\infty (@r)^k = \frac{1}{1 - @r}
        \sum_{k=1}^\infty k (@r)^k = \frac{@r}{(1 - @r)^2}
        \sum_{k=n}^\infty c^k = \frac{c^n}{1 - c}; -1 < c; c < 1
        \sum_{k=0}^\infty \frac{@p^k}{k!} = \exp(@p)
        \sum_{k=1}^\infty \frac{@p}{k (k + 1)} = @p
        \sum_{k=1}^\infty k^{-1 - @p} \le 1 + 1/@p
        \sum_{k=n+1}^\infty \frac{1}{k^2} \le 1/n
        \sum_{k=1}^\infty \frac{1}{k^2 + @p} \le 2
        \sum_{k=1}^\infty \exp(-@p k) \le 1/@p""",
    "extrema": r"""
        \inf_{x > 0} (@p x + @q/x) = 2 \sqrt{@p @q}
        \sup_{x > 0} (@p x - @q x^2) = \frac{@p^2}{4 @q}
        \max_{x \ge 0} (x \exp(-@p x)) = \exp(-1)/@p
        \max_{0 \le x \le 1} (@p x (1 - x)) \le @p/4
        \sup_{x > 0} \frac{@p x}{x + @q} = @p
        \min_{0 \le x \le @p} (x^2 + @q) = @q
        \inf_{x > 0} (@p x - \log(x)) = 1 + \log(@p)
        \frac{d}{dx} (x^2 \exp(-@p x)) = (2 x - @p x^2) \exp(-@p x)
        \frac{d}{dx} (\sqrt{x + @p}) \le \frac{1}{2 \sqrt{@p}}; x \ge 0""",
    "limits": r"""
        \lim_{x \to \infty} (1 + @p/x)^x = \exp(@p)
        \lim_{x \to \infty} \frac{@p x^2 + x}{@q x^2 + 1} = @p/@q
        \lim_{x \to 0} \frac{\exp(@p x) - 1}{x} = @p
        \lim_{x \to 0} \frac{1 - \cos(@p x)}{x^2} = @p^2/2
        \lim_{x \to 0^+} (x^{@p} \log(x)) = 0
        \lim_{x \to \infty} (x^{@q} \exp(-@p x)) = 0
        \lim_{x \to \infty} (\sqrt{x^2 + @p x} - x) = @p/2
        \lim_{x \to 0^+} \frac{|x|}{@p x} = 1/@p
        \lim_{x \to \infty} (@r)^x = 0""",
}
OBJECTS, ANALYSIS = ("vectors", "matrices", "sequences", "probability"), ("integrals", "series", "extrema", "limits")

# Each slip replaces one match of a pattern.
SLIPS = [
    (r"\\le\b", ["<", "=", r"\ge"]),
    (r"\\ge\b", [">", r"\le"]),
    (r" = ", [" < ", " > ", r" \le "]),
    (r" > ", [r" \ge "]),
    (r" < ", [r" \le "]),
    (r" \+ ", [" - "]),
    (r" - ", [" + "]),
    (r"(?<=[({])-", [""]),
    (r"\^2", ["", "^3"]),
    (r"(?<!_)0", ["1"]),
    (r"(?<!\|_)1", ["0", "2"]),
    (r"[234]", ["1", "2", "3"]),
    (r"\^\\top(?=\))|\^c|\^\+|_F", [""]),
    (r"\\cup", [r"\cap"]),
    (r"\\max", [r"\min"]),
    (r"\\sup", [r"\max", r"\inf"]),
    (r"\\inf\b", [r"\min", r"\sup"]),
    *((rf"\b{old}\b", [new]) for pair in ("uv", "AB", "XY", "GH", "pq") for old, new in (pair, pair[::-1])),
    (r"\bp\b", ["c"]),
]


def _letters(lines):
    return set(re.sub(r"\\operatorname\{\w+\}|\\[a-zA-Z]+|\b[a-z]{2,}\b", "", " ".join(lines)))


def _slipped(rng, lines):
    if len(lines) > 1 and rng.random() < 0.25:
        lost = rng.randrange(1, len(lines))
        return lines[:lost] + lines[lost + 1 :]
    places = [(i, m, new) for i, line in enumerate(lines) for old, new in SLIPS for m in re.finditer(old, line)]
    i, match, replacements = rng.choice(places)
    slipped = lines[i][: match.start()] + rng.choice(replacements) + lines[i][match.end() :]
    return [*lines[:i], slipped, *lines[i + 1 :]]


def random_question(rng, family, slips=0.62):
    """`slips` is the chance of a slip. Some slips are harmless, so the default leaves about half of the claims true."""
    parts = {name: rng.choice(options) for name, options in PARTS.items()}
    text = re.sub(r"@(\w)", lambda match: parts[match[1]], rng.choice(PATTERNS[family].strip().splitlines()))
    text = re.sub("|".join(SHORT), lambda match: SHORT[match[0]], text)
    lines = [line.strip() for line in text.split(";")]
    lines += [sign for sign in ("p > 0", "q > 0", r"n \ge 1") if sign[0] in _letters(lines)]
    if rng.random() < slips:
        lines = _slipped(rng, lines)
    return Question(lines[0], lines[1:], declared={x: SORTS[x] for x in sorted(_letters(lines)) if x in SORTS})
