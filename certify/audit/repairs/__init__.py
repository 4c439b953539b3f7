"""Repairs of what is refuted: `edits` proposes changes, `claims` proves one, `carrying` takes it to the conclusion."""

from .claims import repair_claim

__all__ = ["repair_claim"]
