"""Moved to certify.audit.repairs.edits."""

from ..repairs.edits import K

__all__ = ["K"]
