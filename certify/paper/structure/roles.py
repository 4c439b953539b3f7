"""What the words around each formula make of it: a claim, a definition, a hypothesis, a case or a goal."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby

from .model import Clause, Kind, Role, Side
from .tokens import HENCE

_ABBREVIATIONS = re.compile(
    r"\b(?:(?:[a-zA-Z]\.){2,}"
    r"|(?:[Ee]qs?|[Ee]qn|cf|resp|[Aa]s|Ass|Assump|Thm|Lem|Prop|Cor|Def|Alg|Sec|Fig|App|al|vs|Ineq)\.)"
)
_MARKUP = re.compile(
    r"\\(?:label|cite\w*|[a-zA-Z]*ref|begin|end|color)\*?(?:\[[^\]]*\])*\{[^{}]*\}|\\[A-Za-z@]+|\\.|[{}~\0]", re.DOTALL
)
_LINE = re.compile(r"\\(?:item|S[Tt][Aa][Tt][Ee]x?|paragraph|par|(?:END|End)\w+|REQUIRE|Require|ENSURE|Ensure)\b")
_STOP = re.compile(r"[.?!](?=[\s)]|$)|\n[ \t]*\n")

_VERBS = r"(?:show|prove|establish|verify|check|demonstrate|argue|ensure|guarantee)"
_CUES: list[tuple[str, Role | None]] = [  # None: back to what the sentence is about
    (
        rf"(?:easy|trivial|routine|straightforward|simple|hard|difficult|possible) to {_VERBS}"
        rf"|(?:can|may|could)(?: \w+)? {_VERBS}",
        None,
    ),
    (
        rf"(?:to|will|shall|must|we|us|ll|now|first|next|then|by) {_VERBS}|(?:show|prov|verify|establish)ing that"
        r"|we claim|claim(?: is)? that|(?:goal|aim|objective) is|suffices|(?:sufficient|enough) (?:to|that)"
        r"|we(?: \w+)? (?:need|want|require|wish|would like)(?! to (?:bound|compute|estimate|control|handle))"
        r"|requires(?= *$)|remains to|needs? to (?:have|be|satisfy|hold)"
        r"|to (?:get|obtain|have|make|achieve)(?= *$)(?<=order to get)"
        r"|equivalent statement|seek to|reduces? to showing",
        Role.GOAL,
    ),
    (
        r"if and only if|iff|(?:either|or|unless|cannot|not have|impossible|whether|contradicts?)(?=(?: \w+){0,2} *$)",
        Role.ASIDE,
    ),
    (
        r"(?:defin|denot)(?:e|es|ed|ing)|introduc(?:e|ing)|writ(?:e|ing)(?! this)|put|notation|stands for",
        Role.DEFINITION,
    ),
    (
        r"let(?:ting)?(?! us)|suppos(?:e|ing)|assum(?:e|ing)|fix|(?:choos|chos)(?:e|en|ing)"
        r"|choice(?=(?: of)? *$)(?<!by the choice)(?<!by our choice)|pick(?:ing)?|select"
        r"|set(?:ting)?(?= *$)|we set|tak(?:e|ing)(?= *$)|consider|given(?= *$)"
        r"|(?:induct\w+) (?:hypothesis|assumption) is",
        Role.HYPOTHESIS,
    ),
    (r"if|when(?:ever)?|provided|as (?:long|soon) as|case|on the event|once", Role.CASE),
    (r"for(?: (?:all|any|every|each|some|a|an))?(?=(?: \w+){0,3} *$)|over all", Role.RANGE),
    (
        r"since|because|as(?= *$)|due to|us(?:e|es|ed|ing)|follows from|thanks to"
        r"|fact that|recall(?:ing)?|where|with(?= *$)"
        r"|not(?:e|ing|ice|icing)|observ(?:e|ing)",
        Role.REASON,
    ),
    (
        r"then|hence|thus|therefore|so(?! that)|consequently|impl(?:y|ies|ying)|gives?|yields?|leads? to|follows"
        r"|(?:we|one)(?: \w+){0,2} "
        r"(?:ha(?:ve|s)|gets?|obtains?|see|find|deduce|conclude|derive|arrive|know|write|bound)"
        r"|to (?:get|obtain|deduce|conclude|find|arrive)|holds|so that|shows|becomes|there exists?"
        r"|and (?:get|obtain)|says|states|means",
        None,
    ),
]
_CUES += [  # the commonest cues of papers in Russian and in French
    (r"покажем|докажем|достаточно|montrons|il suffit", Role.GOAL),
    (r"обозначим|определим|введ[её]м|положим|posons|notons", Role.DEFINITION),
    (r"пусть|предположим|выберем|возьм[её]м|soit|soient|supposons", Role.HYPOTHESIS),
    (r"если|при(?= *$)|lorsque|si(?= *$)", Role.CASE),
    (r"для (?:всех|любого|любых)|pour tout", Role.RANGE),
    (r"где|так как|поскольку|où|puisque", Role.REASON),
    (r"тогда|то|имеем|получаем|получим|следовательно|alors|donc", None),
]
_CUE = re.compile("|".join(rf"\b(?P<c{at}>{pattern})\b" for at, (pattern, _) in enumerate(_CUES)))
_SUPPOSING = (Role.HYPOTHESIS, Role.CASE, Role.RANGE)
_JOINS = re.compile(
    r"[\s,:]*(and|with|such that|st|satisfying|satisfies|where|that|or)\b|.*\b(such that|satisfying)\W*$"
)
_STILL_SUPPOSING = re.compile(r"\b(that|suppose|assume|satisf\w+)[\s,:]*$")
_UPDATES = re.compile(
    r"\b(steps?|updates?|rule|iterat(es?|ions?)|recursion|scheme|given by|as follows|defined (as|by))\W*$"
)
_ENDS_GOAL = re.compile(
    r"(?:^|, *)(?:we(?: \w+)? )?(?:note|observe|recall|notice|use|start|begin|write|compute|have)\b"
)


def plain_words(text: str) -> str:
    """Prose without its markup, in which only the end of a sentence has a full stop."""
    text = _ABBREVIATIONS.sub(lambda found: found[0].replace(".", ""), _LINE.sub(" . ", text))
    return _MARKUP.sub(lambda found: " REF " if "ref" in found[0][:12] else " ", text)


def last_sentence(text: str) -> str:
    return " ".join(_STOP.split(plain_words(text[-1500:]))[-1].lower().split())


def first_sentence(text: str) -> str:
    return " ".join(_STOP.split(plain_words(text[:1500]), 1)[0].lower().split())


def assign_roles(clauses: Sequence[Clause]) -> None:
    sentence, before = 0, None
    for clause in clauses:
        words = plain_words(clause.lead) if clause.lead.strip() else ""
        after_display = before is not None and before.formula.displayed and before.formula is not clause.formula
        if _STOP.search(words) or (
            after_display and words.lstrip()[:1].isupper() and not words.lstrip().startswith("REF")
        ):
            sentence += 1
        clause.sentence, before = sentence, clause
    earlier = Role.CLAIM
    for _, group in groupby(clauses, key=lambda clause: clause.sentence):
        earlier = _Sentence(list(group), earlier).assign()


def _is_plain_letter(side: Side) -> bool:
    return bool(side.head) and len(side.letters) == 1


class _Sentence:
    def __init__(self, clauses: list[Clause], earlier: Role) -> None:
        self.clauses = [clause for clause in clauses if not clause.aside]
        self.leads = [last_sentence(clause.lead) for clause in self.clauses]
        self.topic = self.mood = Role.CLAIM  # the topic is what follows a "then"
        self.earlier = earlier  # the role of the last relation that was claimed or aimed at
        for clause in clauses:
            if clause.aside:
                clause.role = Role.DEFINITION if clause.relation(0) == "=:" else Role.REASON

    def assign(self) -> Role:
        for at, clause in enumerate(self.clauses):
            self.hear(at)
            clause.role = self.role(at)
            if clause.signs and clause.role is Role.HYPOTHESIS is self.topic:
                self.topic = Role.CLAIM
            if clause.signs and clause.role in (Role.CLAIM, Role.GOAL):
                self.earlier = clause.role
        for at, clause in enumerate(self.clauses):
            if at and self.clauses[at - 1].formula is clause.formula and "\0" in clause.lead:
                self.connect(at)
        return self.earlier

    def connect(self, at: int) -> None:
        """An arrow draws a conclusion only in a displayed derivation. Elsewhere neither of its sides is asserted."""
        clause = self.clauses[at]
        formula, role = clause.formula, clause.role
        same = [other for other in self.clauses if other.formula is formula]
        is_derivation = formula.block.kind is Kind.PROOF or (formula.block.kind is Kind.TEXT and len(same) > 2)
        if is_derivation and (formula.displayed or self.topic is Role.CLAIM) and same[0].role not in _SUPPOSING:
            return
        before = [other for other in same if other.start < clause.start]
        if HENCE in clause.lead and len(before) == 1 and before[0].signs:
            before[0].role, before[0].antecedent = Role.CASE, True
            clause.role = role if role is not Role.CASE else Role.CLAIM
        else:
            for other in same:
                other.role = Role.ASIDE

    def hear(self, at: int) -> None:
        """Follow the words before a clause."""
        lead = self.leads[at]
        if self.topic is Role.GOAL and _ENDS_GOAL.search(lead) and re.match(r"(in order )?to ", self.leads[0]):
            self.topic = self.mood = Role.CLAIM
        is_restated = (
            lead.strip(" ,") == "or" and self.clauses[at].formula.displayed and "either" not in " ".join(self.leads)
        )
        if is_restated and self.clauses[at - 1].formula is not self.clauses[at].formula:
            self.clauses[at - 1].role = self.mood = self.topic
            return
        cues = list(_CUE.finditer(lead))
        for cue in cues:
            role = _CUES[int((cue.lastgroup or "c0")[1:])][1]
            if role is Role.GOAL:
                self.topic = role
            elif self.topic is Role.GOAL and re.search(r"(^|[:;,] )(in order )?to [^,]*,", lead[: cue.start()]):
                self.topic = Role.CLAIM
            if role is Role.REASON and cue[0] in ("where", "with") and self.mood in _SUPPOSING:
                continue
            if cue[0].startswith(("so that", "holds", "there exist")) and self.mood in (Role.HYPOTHESIS, Role.CASE):
                continue
            if role is Role.RANGE and self.mood is Role.HYPOTHESIS and _STILL_SUPPOSING.search(lead[: cue.start()]):
                self.topic = Role.HYPOTHESIS
            elif cue[0] in ("then", "hence", "thus") and self.topic is Role.HYPOTHESIS:
                self.topic = Role.CLAIM
            if role is Role.ASIDE and cue[0] == "or" and lead[cue.end() :].strip():
                continue
            self.mood = role or self.topic
            if self.mood in (Role.CASE, Role.RANGE, Role.DEFINITION) and "," in lead[cue.end() :]:
                self.mood = self.topic  # as in "in this case, ..."
        if re.search(r"equivalent(ly)?\b|same as|rewritten as|amounts to", lead) and self.earlier is Role.GOAL:
            self.topic = self.mood = Role.GOAL
        if not cues and at and self.mood is not self.topic and not self.goes_on(at):
            self.mood = self.topic

    def goes_on(self, at: int) -> bool:
        """Whether a clause with no cue before it belongs to the same "if", "let" or "for" as the one before."""
        clause, before, lead = self.clauses[at], self.clauses[at - 1], self.leads[at]
        if self.mood is Role.RANGE:
            is_restricted = bool(re.search(r"(such that|satisfying|with)\W*$", lead))
            is_short = not clause.signs or (clause.is_condition and any(map(_is_plain_letter, clause.sides)))
            return is_restricted or (is_short and not (clause.formula.displayed and not before.formula.displayed))
        if self.mood is Role.CASE:
            has_then = any(re.search(r"\bthen\b", later) for later in self.leads[at + 1 :])
            is_unfinished = not before.signs and not (clause.formula.displayed and lead.endswith((",", ":")))
            return has_then or is_unfinished or bool(_JOINS.match(lead))
        if self.mood is Role.REASON:
            return not clause.formula.displayed or clause.formula is before.formula or bool(_JOINS.match(lead))
        if self.mood is Role.ASIDE:
            return not before.signs
        starts_display = clause.formula.displayed and clause.formula is not before.formula
        return not (
            starts_display and re.fullmatch(r"[,:]?" if before.signs else ",", lead) and not clause.has_defining_form
        )

    def role(self, at: int) -> Role:
        clause, role = self.clauses[at], self.mood
        before = self.clauses[at - 1] if at else None
        after = first_sentence(clause.trail)
        if not clause.signs:
            return role
        if clause.continues and clause.continues.role is not Role.DEFINITION:
            return Role.GOAL if clause.continues.role is Role.GOAL else Role.CLAIM
        if clause.relation(0) == ":=":
            return Role.DEFINITION
        is_beside = before is not None and before.formula is clause.formula and bool(before.signs)
        follows_formula = is_beside and before is not None and not before.is_condition and role is self.topic
        if (
            follows_formula
            and clause.is_condition
            and not self.leads[at].strip(",; (")
            and not clause.has_defining_form
        ):
            return Role.RANGE
        if re.match(
            r"\W*(or\W*$|(is|are) (equivalent|false|impossible)|if and only if|iff\b|does not|fails|cannot)", after
        ):
            return Role.ASIDE if role not in _SUPPOSING or after.startswith("or") else role
        if role in (Role.HYPOTHESIS, Role.REASON) and re.match(r"\W*in the [\w-]+ (case|setting)", after):
            return Role.ASIDE
        if role is Role.DEFINITION and not clause.has_defining_form:
            return Role.HYPOTHESIS if clause.is_condition else Role.CLAIM
        if clause.has_defining_form:
            introduces = re.search(
                r"\b(where|with|here)\b(?!.*\b(us\w+|follows|fact|since|due|holds|by)\b)", self.leads[at]
            )
            is_update = clause.formula.block.kind is Kind.TEXT and _UPDATES.search(self.leads[at])
            if is_update or clause.formula.block.kind is Kind.ALGORITHM or (role is Role.REASON and introduces):
                return Role.DEFINITION
        if role is Role.REASON and clause.formula.displayed and not is_beside:
            return self.topic
        if role is Role.RANGE and clause.formula.displayed and not clause.is_condition and not is_beside:
            self.mood = self.topic
            return self.topic
        return role
