"""What a paper consists of: statements and proofs, and in them chains of relations with the words around them."""
