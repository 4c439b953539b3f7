"""Moved to certify.audit.repairs."""

from typing import Any


def repair_claim(*args: Any) -> Any:
    from ..repairs import claims

    return claims.repair_claim(*args)
