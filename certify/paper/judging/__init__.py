"""The verdict on one link of a paper."""

from .steps import VERDICTS, Step
from .verdicts import judge_link

__all__ = ["VERDICTS", "Step", "judge_link"]
