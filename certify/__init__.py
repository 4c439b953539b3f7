"""Audit the quantitative steps of mathematical proofs.

>>> import certify
>>> certify.prove("log(1 + x) <= x", assume="x > -1").verdict
'proved'
"""

__version__ = "0.1.0"
__all__ = [
    "Answer",
    "Best",
    "InputError",
    "PaperAudit",
    "Theorem",
    "Verification",
    "audit_paper",
    "best",
    "check",
    "prove",
    "verify",
]

TYPE_CHECKING = False  # importing `typing` for this would triple the time of `import certify`
if TYPE_CHECKING:
    from certify.api import (
        Answer,
        Best,
        InputError,
        PaperAudit,
        Theorem,
        Verification,
        audit_paper,
        best,
        check,
        prove,
        verify,
    )
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'certify' has no attribute {name!r}")
        from certify import api

        return getattr(api, name)

    def __dir__():
        return [*__all__, "__version__"]
