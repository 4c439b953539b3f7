"""Reading a paper from its LaTeX, and judging the links of its chains."""
