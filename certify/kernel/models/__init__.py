"""Small models, in which a claim about vectors, sequences and random variables becomes one about numbers."""

from .model import Model, check_model
from .unfolding import Unfolding

__all__ = ["Model", "Unfolding", "check_model"]
