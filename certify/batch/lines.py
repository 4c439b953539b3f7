"""The lines of a batch, and the claim that each states."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from hashlib import blake2b
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

if TYPE_CHECKING:
    from certify.language.claims import Reading

MAX_LINE = 2_000_000  # characters
_SHAPE = 'write one object a line, such as {"id": "a", "vars": {"x": "real"}, "assume": ["x > 0"], "claim": "x >= 0"}'
# Other keys are notes, and are ignored. But to ignore a hypothesis would be to answer another question.
_MISSPELT = {
    "assume": re.compile(
        r".*(ass?um|hyp|premis|given|condition|constraint|suppos|requir|provid|restrict)"
        r"|(where|when|whenever|if|with|under|for|for.?all|such.?that|s\.?t\.?|subject.?to|let|facts?|context"
        r"|domains?|ranges?|bounds?|def|defs|defines?|definitions?)$"
    ),
    "vars": re.compile(
        r"(.*_)?(vars?|ints?|reals?|nats?|naturals?|sorts?|types?|symbols?|params?)$|.*(variable|integer|parameter)"
    ),
}


class Line(NamedTuple):
    number: int
    text: str

    @property
    def digest(self) -> str:
        """Ties an answer to the very text that it answers."""
        return blake2b(self.text.encode(errors="surrogateescape"), digest_size=8).hexdigest()


def open_batch(file: str) -> TextIO:
    """`-` is standard input. A byte that is not UTF-8 spoils only its own line."""
    return open(0 if file == "-" else file, encoding="utf-8-sig", errors="surrogateescape", closefd=file != "-")


def read_lines(stream: TextIO) -> Iterator[Line]:
    """The lines that are not blank. One past the limit is cut short, and never held in memory."""
    for number, text in enumerate(iter(lambda: stream.readline(MAX_LINE + 1), ""), 1):
        rest = text
        while len(rest) > MAX_LINE and not rest.endswith("\n"):
            rest = stream.readline(MAX_LINE + 1)
        if rest is not text or (text := text.lstrip("\ufeff").strip()):
            yield Line(number, text)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value:
            raise ValueError(f"the key {key[:40]!r} has two values")
    return found


def read_fields(line: Line) -> dict[str, Any]:
    """The line's object, with its keys in lower case. Raises ValueError."""
    if len(line.text) > MAX_LINE:
        raise ValueError(f"a line may have at most {MAX_LINE:,} characters")
    if re.search("[\0\udc80-\udcff]", line.text):
        raise ValueError("this line is not UTF-8 text: save the file as UTF-8")
    if line.text.startswith("["):
        raise ValueError("this is a JSON array, and a batch has one object a line: `jq -c '.[]'` converts it")
    try:
        fields = json.loads(line.text, object_pairs_hook=_object)
    except json.JSONDecodeError as why:
        fix = "in JSON, write each backslash twice" if "escape" in why.msg else _SHAPE
        raise ValueError(f"this line is not JSON ({why.msg}: column {why.colno}): {fix}") from None
    except RecursionError:
        raise ValueError("this line nests too deeply") from None
    if not isinstance(fields, dict):
        raise ValueError(f"this line is not an object: {_SHAPE}")
    return _object([(key.strip().lower(), value) for key, value in fields.items()])


def read_id(line: Line) -> object:
    """The line's id as it was given, or None if it has none that can be written back."""
    try:
        found = read_fields(line).get("id")
        json.dumps(found, allow_nan=False)
    except (ValueError, RecursionError):
        return None
    return found


def read_claim(line: Line) -> Reading:
    """Raises ValueError, of which InputError is one."""
    from certify.language import InputError, claims

    fields = read_fields(line)
    for key in fields:
        for wanted, pattern in _MISSPELT.items():
            if key not in _MISSPELT and fields[key] and pattern.match(key):
                raise ValueError(f"the key {key[:40]!r} is not read: did you mean {wanted!r}?")
    claim, assumptions, sorts = fields.get("claim"), fields.get("assume"), fields.get("vars")
    assumptions = [] if assumptions in (None, "") else [assumptions] if isinstance(assumptions, str) else assumptions
    if not isinstance(claim, str):
        raise ValueError(f"`claim` must be a formula in a string: {_SHAPE}")
    if not (isinstance(assumptions, list) and all(isinstance(text, str) for text in assumptions)):
        raise ValueError("`assume` must be a list of formulas, each in a string")
    if not isinstance(sorts, dict | None):
        raise ValueError('`vars` must map each name to its sort, such as "real", "integer" or "vec"')
    try:
        return claims.read_claim(
            claim, assumptions, sorts and {n: str(sort).strip().lower() for n, sort in sorts.items()}
        )
    except InputError as why:
        if why.fix.startswith("declare it"):  # which tells how to in a proof file
            why.fix = "add it to `vars`"
        elif "control character" in why.message:
            why.fix = "in JSON, write each backslash twice"
        raise
