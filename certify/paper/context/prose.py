"""Properties that a paper states in words, such as "$f$ is $L$-smooth" or "for nonnegative integers $m$ and $h$"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..structure.model import Clause, Role, Side
from ..structure.roles import first_sentence, last_sentence


class Property(NamedTuple):
    name: str  # one of the groups of _ADJECTIVE
    subject: Side
    parameter: Side | None
    clause: Clause  # where the subject stands
    minimized: str = ""  # the letter of the function, if the words say of which the subject is a minimizer


_ADJECTIVE = re.compile(
    r"""(?<![\w-])(?<!not\ )(?<!non\ )(?<!necessarily\ )(?:(?:<(?P<parameter>\d+)>\ ?-?\ ?)?(?:
      (?P<strongly_convex>strongly[-\ ]convex) | (?P<smooth>smooth|lipschitz[-\ ]smooth|gradient[-\ ]lipschitz
        |lipschitz(?:[-\ ]continuous)?\ gradients?) | (?P<lipschitz>lipschitz))
    | (?P<convex>convex)(?!\ (?:set|subset|hull|combination|cone|body|domain|and\ (?:compact|closed)))
    | (?P<concave>concave)
    | (?P<semidefinite>positive\ semi-?\ ?definite|psd) | (?P<definite>positive[-\ ]definite)
    | (?P<nonnegative>non-?\ ?negative) | (?P<positive>positive) | (?P<symmetric>symmetric)
    | (?P<integer>integers?|natural\ numbers?) | (?P<matrix>matri(?:x|ces)|(?:linear|bounded|self-adjoint)\ operators?)
    | (?P<no_number>complex(?:\ numbers?)?(?!\ \w)|(?:sub)?sets?(?!\ to)|groups?(?=\ *$|\ and))
    | (?P<unit>unit\ vectors?)
    | (?P<vector>vectors?)(?!\ (?:space|field)) | (?P<random>random|martingale|rv)
    | (?P<independent>iid|independent(?!\ (?:of|from|cop)))(?<!wise\ independent)(?<!ally\ independent)
    | (?P<centered>cent(?:e?red)|zero[-\ ]mean|mean[-\ ]zero)
    | (?P<constant>constants?|deterministic|step.?sizes?|learning\ rates?|scalars?|real\ numbers?)
    | (?P<minimizer>minimi[sz]er|optimal\ (?:solution|point)|global\ minimum|optimum)
    )(?![\w])""",
    re.VERBOSE,
)
_LIST = r"<\d+>(?:(?:,| and|, and) <\d+>)*"
_PREDICATE = re.compile(
    rf"(?P<subjects>{_LIST}) (?:is|are|be|being|denotes?|an?|the|as)\b"
    r"(?P<words>(?:(?! (?:if|then|such|(?<!sequence )of|on|for|that|which|where|"
    r"when|whose|so|we|to|in|from|given|satisfying|over|at|by)\b)(?:[^<]|<\d+>(?= ?-)))*)"
)
_ATTRIBUTE = re.compile(rf"(?P<words>(?:(?:<\d+> ?-)?[a-z-]+,? ){{1,7}})(?<!, )(?P<subjects>{_LIST})(?! ?-)")
_BREAKS_PHRASE = re.compile(
    r".*\b(?:(?<!sequence )of|in|on|to|at|by|for|with|is|are|be|if|then|that|since|as|and the|where|let|so)\b"
)
_NOUNS = {"strong convexity": "strongly_convex", "convexity": "convex", "concavity": "concave", "smoothness": "smooth"}
_INVOKED = re.compile(
    rf"\b(?:by|using|use|uses|used|from|to|and)(?: the)? (?:<(?P<parameter>\d+)> ?- ?)?(?P<noun>{'|'.join(_NOUNS)})"
    r" of(?: the function)? <(?P<subject>\d+)>"
)
_BOUNDED_BELOW = re.compile(
    r"<(?P<subject>\d+)> (?:is|be|has)\b(?:[^<]|<\d+>(?= ?-))*"
    r"(?:lower[- ]bounded|bounded (?:from )?below) by <(?P<bound>\d+)>"
)
_WEAKENS = re.compile(
    r"\b((?!strictly|only|uniformly|mutually|globally)\w+ly|quasi|pseudo|log|exp|star|almost|piecewise|jointly) $"
)
_RELATIVE = re.compile(r"( function)? (relative|with respect|wrt|under|in the sense)")
_RANDOM = re.compile(r"<(\d+)>[^<]*\b(an?|the) (random (variable|time|number|index)|stopping time)")
_HAS_GRADIENT = re.compile(r"(?P<subjects><\d+>) (?:has|have)\b(?P<words>(?:[^<]|<\d+>(?= ?-))*gradients?)")


def sentence_text(clauses: Sequence[Clause]) -> str:
    """A sentence in which `<3>` stands for its fourth clause."""
    pieces = [f"{last_sentence(clause.lead)} <{at}>" for at, clause in enumerate(clauses)]
    return " ".join(f"{' '.join(pieces)} {first_sentence(clauses[-1].trail)}".replace(" ,", ",").split())


def subjects_of(clause: Clause) -> list[Side]:
    """The symbols that a formula in the prose is about: `x` for `$x \\in X$`, `f` for `$f$`."""
    tokens = clause.sides[0].tokens
    if tokens and tokens[0].text in ("(", r"\{"):  # a sequence, as in `(x_k)_{k \ge 0}`
        closing = next((at for at, token in enumerate(tokens) if token.text in (")", r"\}")), 0)
        member = Side(tokens[1:closing])
        return [member] if member.head and len(member.tokens) > 2 else []
    is_order = bool(clause.signs) and all(
        clause.relation(at) in ("<", "<=", ">", ">=") for at in range(len(clause.signs))
    )
    return [side for side in (clause.sides if is_order and len(clause.signs) > 1 else clause.sides[:1]) if side.head]


def supposes_event(clause: Clause) -> bool:
    """Whether the words suppose that the event which this clause names occurs."""
    if not clause.sides[0].head or (clause.signs and not clause.has_defining_form):
        return False
    lead = last_sentence(clause.lead)
    if re.search(r"\b(complement|not|outside)\b", lead) or re.search(
        r"\^\{?(c|\\complement)|bar|overline", clause.sides[0].latex
    ):
        return False
    is_held = clause.role in (Role.CASE, Role.HYPOTHESIS) and re.match(
        r"holds|occurs|happens", first_sentence(clause.trail)
    )
    return bool(is_held or re.search(r"\b(on|under)( the)?( [\w-]+){0,2} event$", lead))


def properties(clauses: Sequence[Clause]) -> Iterator[Property]:
    """Those that one sentence states or supposes."""
    text = sentence_text(clauses)
    for found in _RANDOM.finditer(text):
        yield from _stated("random", clauses, int(found[1]), None)
    for found in _INVOKED.finditer(text):
        parameter = clauses[int(found["parameter"])].sides[0] if found["parameter"] else None
        yield from _stated(_NOUNS[found["noun"]], clauses, int(found["subject"]), parameter)
    if (found_bound := _BOUNDED_BELOW.search(text)) and " not " not in found_bound[0]:
        yield from _stated(
            "bounded_below", clauses, int(found_bound["subject"]), clauses[int(found_bound["bound"])].sides[0]
        )
    if not _ADJECTIVE.search(text):
        return
    for pattern in (_PREDICATE, _HAS_GRADIENT, _ATTRIBUTE):
        for found in pattern.finditer(text):
            words = _BREAKS_PHRASE.sub("", found["words"]) if pattern is _ATTRIBUTE else found["words"]
            if re.search(r"\b(not|or|no|neither|local)\b", words):
                continue
            for adjective in _ADJECTIVE.finditer(words):
                if _WEAKENS.search(words[: adjective.start()]) or _RELATIVE.match(words, adjective.end()):
                    continue
                if (
                    adjective.lastgroup == "no_number"
                    and pattern is _ATTRIBUTE
                    and re.search(r"\b(we|to)\b|^set", words)
                ):
                    continue  # the verb
                parameter = clauses[int(adjective["parameter"])].sides[0] if adjective["parameter"] else None
                numbers = re.findall(r"\d+", found["subjects"])
                if (
                    adjective.lastgroup == "independent"
                    and len({clauses[int(n)].sides[0].head for n in numbers} - {""}) > 1
                ):
                    continue  # of each other, which says nothing of the members of one sequence
                for number in numbers:
                    yield from _stated(adjective.lastgroup or "", clauses, int(number), parameter)


def _stated(name: str, clauses: Sequence[Clause], at: int, parameter: Side | None) -> Iterator[Property]:
    clause = clauses[at]
    if at and last_sentence(clause.lead) == ":":  # the domain in `f : A \to B`
        clause = clauses[at - 1]
    is_verb = (
        name == "no_number"
        and clause.signs
        and not re.search(r"\b(an?|the|finite)\b", last_sentence(clause.lead)[-25:])
    )
    if clause.role not in (Role.GOAL, Role.ASIDE) and not is_verb:
        following = clauses[at + 1] if name == "minimizer" and at + 1 < len(clauses) else None
        function = following.sides[0].head if following and last_sentence(following.lead).endswith(" of") else ""
        yield from (Property(name, subject, parameter, clause, function) for subject in subjects_of(clause))
