"""Finding a paper's sections, statements, proofs and formulas. A stray brace hides none of them."""

from __future__ import annotations

import re

from .model import Block, Formula, Kind
from .tokens import group_end

DISPLAYS = "equation|align|gather|multline|eqnarray|displaymath|alignat|flalign|xalignat|dmath|IEEEeqnarray|empheq"
_KINDS = {  # the first that fits: "algorithm" holds "thm"
    Kind.ALGORITHM: r".*algorithm.*|algo?|procedure|protocol",
    Kind.PROOF: r".*proof.*|pf\w*|prf|preuve|beweis|solution|dem(o|onstration)?",
    Kind.ASSUMPTION: r".*(assum|hypoth|condition|axiom).*|ass|asm|asmp|asp|assu|assn|hyp|cond|[ahs]",
    Kind.DEFINITION: r".*(definition|notation|property).*|def|defn|defi|dfn|defin",
    Kind.STATEMENT: r".*(theorem|thm|lemma|propos|coroll|claim).*|theo|lem|lemm|lm|prop|prp|cor|coro|fact|observation",
    Kind.REMARK: r".*(remark|example|exercise|conjecture|question|problem).*|rem|rmk|ex|exa|note|figure|table|abstract",
}
_EVENT = re.compile(
    r"""(?P<dollars>\$\$?) | (?P<bracket>\\[(\[]) | \\begin\{(?P<begin>[^{}]*)\} | \\end\{(?P<end>[^{}]*)\}
    | \\(?P<section>chapter|(?:sub){0,2}section)\*?\s*(?:\[[^\]]*\])?\s*\{ | \\label\s*\{(?P<label>[^{}]*)\}
    | (?P<proof>\\proof\b | (?:\\(?:textbf|textit|emph|textsc|paragraph)\*?\{|\{\\(?:bf|it|em|sc)\b)\s*(?=Proof\b))
    | (?P<qed>\\(?:endproof|qed|QED|Halmos|BlackBox)\b) | \\(?P<command>[A-Za-z@]+) | \\.""",
    re.VERBOSE | re.DOTALL,
)
_DECLARED = re.compile(r"\\(?:sp)?newtheorem\*?\s*\{([^{}]*)\}\s*(?:\[[^\]]*\])?\s*\{([^{}]*)")
_REFERENCE = re.compile(r"\\(?:[a-zA-Z]*ref|[cC]refrange)\*?\s*\{([^{}]*)\}(?:\{([^{}]*)\})?|\\hyperref\[([^\]]*)\]")
_TITLE = re.compile(r"\s*\[((?:[^\[\]]|\[[^\[\]]*\]){0,400})\]")
_NAMES = re.compile(r"\s*\{([^{}]*)\}\s*\{([^{}]*)\}")
_COLUMNS = re.compile(r"\s*(?:\[[^\]]*\])?\s*\{[^{}]*\}")
_INLINE_END = re.compile(r"\\(?:text\w*|[mh]box)\s*\{|\\.|\$|\n[ \t]*\n", re.DOTALL)
_BREAK = re.compile(rf"\n[ \t]*\n|\\begin\{{(?:{DISPLAYS})\*?\}}|\\end\{{proof\}}")
_LEVELS = {"chapter": 0, "section": 1, "subsection": 2, "subsubsection": 3}
MAX_DISPLAY = 50_000  # characters


def references(text: str, start: int = 0, end: int | None = None) -> list[str]:
    """The labels that this stretch cites."""
    found = _REFERENCE.finditer(text, start, len(text) if end is None else end)
    return [label.strip() for match in found for group in match.groups() if group for label in group.split(",")]


def inline_end(text: str, start: int, end: int) -> int | None:
    """The `$` that closes a formula, if one does within the paragraph."""
    while found := _INLINE_END.search(text, start, end):
        if found[0] == "$":
            return found.start()
        if found[0][0] == "\n":
            break
        start = group_end(text, found.end(), end) if found[0][-1] == "{" and len(found[0]) > 2 else found.end()
    return None


class Outline:
    def __init__(self, text: str) -> None:
        self.text = text
        self.start = max(text.find(r"\begin{document}"), 0)
        self.end = closing if (closing := text.find(r"\end{document}", self.start)) >= 0 else len(text)
        self.printed_names = {name.rstrip("*"): printed for name, printed in _DECLARED.findall(text)}
        self.blocks = [Block(Kind.TEXT, "Text", self.start, self.end)]
        self.formulas: list[Formula] = []
        self.marks: list[tuple[int, int, Formula | None]] = []  # all that is no prose, in order
        self.labelled: dict[str, Block] = {}
        self._open: list[tuple[str, Block]] = [("", self.blocks[0])]
        self._sections: list[tuple[int, Block]] = []
        self._restatable: dict[str, Block] = {}
        self._last_statement: Block | None = None
        at = self.start
        while found := _EVENT.search(text, at, self.end):
            at = self._event(found)
        for block in self.blocks:
            self._find_statement(block)

    @property
    def current(self) -> Block:
        return self._open[-1][1]

    def _event(self, found: re.Match[str]) -> int:
        """Take note of what starts here, and say where to go on."""
        kind, at = found.lastgroup, found.end()
        if kind in ("dollars", "bracket"):
            return self._formula(found, {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}[found[0]])
        if kind == "begin":
            return self._begin(found)
        if kind == "end":
            self._close(found["end"], found.start())
        elif kind == "section":
            return self._section(found)
        elif kind == "label":
            self.current.labels.append(found["label"].strip())
            self.labelled.setdefault(found["label"].strip(), self.current)
        elif kind == "proof":
            self._close("Proof", found.start())
            self._enter("Proof", Kind.PROOF, "Proof", at).title = self.text[at : group_end(self.text, at, at + 200)]
        elif kind == "qed":
            self._close("Proof", found.start())
        elif kind == "command" and found["command"] in self._restatable:
            self._last_statement = self._restatable[found["command"]]
        return at

    def _formula(self, found: re.Match[str], closer: str, environment: str = "") -> int:
        text, start = self.text, found.end()
        if environment.startswith(("alignat", "xalignat", "IEEE", "empheq")) and (more := _COLUMNS.match(text, start)):
            start = more.end()
        limit = min(self.end, start + MAX_DISPLAY)
        end = inline_end(text, start, limit) if closer == "$" else text.find(closer, start, limit)
        gap = _BREAK.search(text, start, limit if end is None or end < 0 else end)
        after = (end or 0) + len(closer)
        if end is None or end < 0 or (gap and gap[0][0] != "\n"):  # never closed: it stops with its paragraph
            if closer in ("$", r"\)"):
                return start
            end = after = gap.start() if gap else limit
        formula = Formula(start, end, environment or ("$" if closer in ("$", r"\)") else "displaymath"), self.current)
        self.formulas.append(formula)
        self.marks.append((found.start(), after, formula))
        return after

    def _begin(self, found: re.Match[str]) -> int:
        environment, at = found["begin"], found.end()
        name = environment.rstrip("*")
        if re.fullmatch(DISPLAYS, name):
            return self._formula(found, rf"\end{{{environment}}}", environment)
        if name in ("tikzpicture", "thebibliography"):
            end = max(self.text.find(rf"\end{{{environment}}}", at), at)
            self.marks.append((found.start(), end, None))
            return end
        title = _TITLE.match(self.text, at)
        at = title.end() if title else at
        names = _NAMES.match(self.text, at) if name == "restatable" else None
        if names:
            name, at = names[1], names.end()
        printed = self.printed_names.get(name, name)
        kind = _kind(printed) or _kind(name) or (Kind.STATEMENT if name in self.printed_names else None)
        if kind is None or (kind is Kind.ALGORITHM and self.current.kind is Kind.ALGORITHM):
            return found.end()
        if kind is Kind.ALGORITHM and self.current.name.startswith("Figure"):
            self.current.kind = kind
            return at
        block = self._enter(environment, kind, re.sub(r"\\.|[^\w ]", "", printed).capitalize(), at)
        block.title = title[1] if title else ""
        if kind is Kind.PROOF and not title and self.text.startswith("{", at):
            block.title = self.text[at + 1 : group_end(self.text, at + 1, at + 200)]
        if names:
            self._restatable[names[2]] = block
        return at

    def _enter(self, environment: str, kind: Kind, name: str, start: int) -> Block:
        if kind is not Kind.PROOF and self._open[-1][0] == "Proof" and self.current.statement is None:
            self._close("Proof", start)
        block = Block(kind, name, start, self.end, self.current)
        if kind is Kind.PROOF:
            block.statement = self._last_statement
        self.blocks.append(block)
        self._open.append((environment, block))
        self.marks.append((start, start, None))
        return block

    def _close(self, environment: str, end: int) -> None:
        while any(name == environment for name, _ in self._open[1:]):
            name, block = self._open.pop()
            block.end = end
            self.marks.append((end, end, None))
            if block.kind is Kind.STATEMENT:
                self._last_statement = block
            if name == environment:
                break

    def _section(self, found: re.Match[str]) -> int:
        start, level = found.start(), _LEVELS[found["section"]]
        self._close("Proof", start)
        end = group_end(self.text, found.end(), min(self.end, found.end() + 1000))
        if len(self._open) > 1:  # a heading inside a long proof
            return end
        while self._sections and self._sections[-1][0] >= level:
            self._sections.pop()[1].end = start
        title, parent = self.text[found.end() : end], self._sections[-1][1] if self._sections else self.blocks[0]
        proves = re.search(r"\bProofs? (of|for)\b", title, re.IGNORECASE) and len(references(title)) == 1
        block = Block(Kind.PROOF if proves else Kind.TEXT, "Section", end, self.end, parent, title)
        self.blocks.append(block)
        self._sections.append((level, block))
        self._open[0], self._last_statement = ("", block), None
        self.marks.append((start, end, None))
        return end

    def _find_statement(self, block: Block) -> None:
        """A proof belongs to the statement that its title cites, or else to the last one, or to its section's."""
        if block.kind not in (Kind.PROOF, Kind.STATEMENT):
            return
        cited = [self.labelled.get(label) for label in references(block.title)]
        statements = [other for other in cited if other and other.kind is Kind.STATEMENT and other is not block]
        restates = block.kind is Kind.PROOF or re.search(r"restate|^\W*(\w+~?\s*)?\\\w*ref\{[^{}]*\}\W*$", block.title)
        if statements and restates:
            block.statement = statements[0]
        elif block.kind is Kind.PROOF and block.statement is None and block.parent:
            block.statement = block.parent.statement


def _kind(name: str) -> Kind | None:
    name = re.sub(r"\\[a-z]*|[^A-Za-z]", "", name).lower()
    return next((kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, name)), None)
