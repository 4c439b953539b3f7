"""The server's tools. Each returns what its command prints with `--json`, and its docstring is what the model reads."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any, Literal

from mcp.server.mcpserver.exceptions import ToolError

from certify import api
from certify.files import may_read
from certify.language import InputError
from certify.tasks import SECONDS, VERIFY_SECONDS

Json = dict[str, Any]

# Calls arrive on several threads. A paper takes every core, and the library is read in this process.
_ONE_PAPER, _ONE_SEARCH = Lock(), Lock()


@contextmanager
def _errors_told() -> Iterator[None]:
    """The client is shown the message of no other kind of error."""
    try:
        yield
    except (InputError, RuntimeError) as why:
        raise ToolError(str(why)) from None


def _path(name: str) -> Path:
    """One message serves for a file that is missing and one that is outside, so it tells nothing of the outside."""
    path = Path(name)
    if not may_read(path):
        raise ToolError(f"{name[:200]!r} is not a file under the folder in which the server was started")
    return path.resolve()


def _text_or_path(text: str | None, file: str | None) -> str | Path:
    if file is not None and text is None:
        return _path(file)
    if file is None and text is not None:
        return text + "\n"  # the API takes a single line for a path
    raise ToolError("give either `text` or `file`")


def _json(result: api.Answer | api.Best | api.Theorem, certificate: bool) -> Json:
    return result.to_json() | ({"certificate": result.certificate} if certificate else {})


def prove(
    claim: str,
    assume: list[str] | None = None,
    vars: dict[str, str] | None = None,
    repair: bool = False,
    certificate: bool = False,
    timeout: float = SECONDS,
) -> Json:
    """Prove a claim for all values that meet the assumptions, or refute it with a witness.

    Formulas are plain, as in `log(1 + x) <= x`, or LaTeX. `vars` gives sorts, as in {"n": "integer", "x": "vec",
    "A": "mat", "X": "random real"}; other names are real unless their use shows otherwise. `repair` asks for the
    smallest proved change to a false claim, and `certificate` for the text that `verify` re-checks.
    """
    with _errors_told():
        return _json(api.prove(claim, assume or (), vars=vars, repair=repair, timeout=timeout), certificate)


def best(
    constant: str,
    claim: str,
    direction: Literal["minimize", "maximize"],
    assume: list[str] | None = None,
    vars: dict[str, str] | None = None,
    certificate: bool = False,
    timeout: float = SECONDS,
) -> Json:
    """Find the least or the greatest value of a constant for which a claim holds.

    The claim is proved for `value`. That value is proved to be the best only if `exact` is true.
    """
    least = direction == "minimize"
    with _errors_told():
        found = api.best(constant, claim, assume or (), vars=vars, minimize=least, maximize=not least, timeout=timeout)
        return _json(found, certificate)


def check(
    text: str | None = None,
    file: str | None = None,
    slack: bool = False,
    repairs: bool = True,
    certificate: bool = False,
    timeout: float = SECONDS,
) -> Json:
    """Audit a proof in certify's language, line by line. Give its `text`, or the path of its `file`.

    The resource certify://guide/language describes the language. The verdict rests on the answer's `assumptions` and
    `citations`, which are not checked. `slack` measures the room in each step. `timeout` is for each line.
    """
    with _errors_told():
        return _json(api.check(_text_or_path(text, file), slack=slack, repairs=repairs, timeout=timeout), certificate)


def paper(file: str, at: str = "") -> Json:
    """Audit the displayed steps of a LaTeX paper, given the path of its main file.

    Each link of a chain of formulas gets a verdict. Only `suspect` is an alarm; `open` and `unread` decide nothing.
    `at`, as in "proofs.tex:120", asks for the links on one line.
    """
    with _errors_told(), _ONE_PAPER:
        return api.audit_paper(_path(file), at=at).to_json()


def verify(
    text: str | None = None, file: str | None = None, against: str | None = None, timeout: float = VERIFY_SECONDS
) -> Json:
    """Re-check a certificate with the kernel alone, and return the statement that it establishes.

    Give its `text`, or the path of its `file`. With `against`, it must be for the statement of that proof file.
    """
    certificate = _text_or_path(text, file)
    if isinstance(certificate, str) and not certificate.lstrip().startswith("{"):  # the API would take it for a path
        raise ToolError("`text` must be a certificate, which is a JSON object")
    with _errors_told():
        return api.verify(certificate, None if against is None else _path(against), timeout=timeout).to_json()


def library(words: list[str], trusted: bool = False) -> Json:
    """Find the lemmas of the library that mention all these words, for a proof to import and use with `by`.

    `trusted` keeps only those that are taken from a source, unproved.
    """
    from certify.language.catalogue import lemma_json, lemmas_mentioning

    with _ONE_SEARCH:
        return {"lemmas": [lemma_json(lemma) for lemma in lemmas_mentioning(words, trusted)]}


TOOLS = (prove, best, check, paper, verify, library)
