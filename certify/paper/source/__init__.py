"""A paper's files as one text, with its macros expanded, in which each character knows where it was written."""
