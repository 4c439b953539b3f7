"""Re-checking a certificate with the kernel and the reader of proof files alone. It loads no search unless it must."""

from __future__ import annotations

from pathlib import Path

from ..kernel import certificate
from ..kernel.errors import Rejected
from ..kernel.logic import rules
from ..kernel.logic.rules import Fact
from ..kernel.logic.statement import Library, Line
from ..kernel.terms import Claim


def library() -> Library:
    """The bundled one. A certificate of a scalar claim never asks for it."""
    from ..language.modules import bundled_library

    return bundled_library()


def scalar_proof(claim: Claim) -> Fact | None:
    """A proof that a constant is defined, for a certificate that has none. The kernel checks it like any other."""
    from ..search import Budget, prove

    outcome = prove(claim, Budget(2))
    if outcome.proof is None:
        return None
    return rules.leaf([rules.assume(claim.assumptions[i]) for i in outcome.used], claim.goal, outcome.proof)


def _expected(file: str) -> certificate.Expected:
    """What the file states. Its proof may also use a lemma of the library that it does not import."""
    from ..language.modules import library_modules, read_file

    expected = read_file(file).expected()

    def lemma(name: str) -> Line | None:
        bundled = (lemma.stated for module in library_modules() for lemma in module.lemmas if lemma.name == name)
        return expected.lemma(name) or next(bundled, None)

    return expected._replace(lemma=lemma)


def verify_file(file: str, text: str | None, against: str | None) -> tuple[certificate.Verified, tuple[str, ...]]:
    """Check the file, or `text` under its name, and abbreviate its statement.

    Raises Rejected, or InputError if `against` cannot be read.
    """
    expected = None if against is None else _expected(against)
    if text is None:
        try:
            with Path(file).open(encoding="utf-8-sig") as stream:
                text = stream.read(certificate.MAX_CHARACTERS + 1)
        except OSError as why:
            raise Rejected(f"cannot read this file: {why.strerror}") from None
        except UnicodeDecodeError:
            raise Rejected("this file is not UTF-8 text") from None
    found = certificate.verify(text, library, expected, scalar_proof)
    short: tuple[str, ...] = ()
    if found.kind == "theorem":  # a scalar claim does not wait for this import
        from .abbreviating import abbreviated

        short = abbreviated(found, text)
    return found._replace(judgement=None, gaps=(), own_lemmas=()), short  # the parent needs only the text
