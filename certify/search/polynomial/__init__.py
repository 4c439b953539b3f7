"""The search for an identity that shows a polynomial to be nonnegative: a sum of squares times facts.

system        the goal and the facts as homogeneous forms, in coordinates that are nonnegative where possible
symmetry      the permutations that preserve them
zeros         the points of equality, and what they demand of each square
gram          the squares that may occur, and the linear equations on their weights
linear        a linear program for simple squares
semidefinite  a semidefinite one for any squares, and the rounding of its solution to an exact one
"""
