"""The rules of analysis."""
