"""Moved to certify.audit.auditing."""

from typing import Any


def audit_proof(*args: Any, **options: Any) -> Any:
    from .. import auditing

    return auditing.audit_proof(*args, **options)
