"""The scalar checker: claims about real and integer numbers, their proofs, and their counterexamples."""

from .codec import decode_proof, encode_proof
from .domains import defined
from .proofs import Step, check_proof, evident_proof
from .witness import check_witness

__all__ = ["Step", "check_proof", "check_witness", "decode_proof", "defined", "encode_proof", "evident_proof"]
