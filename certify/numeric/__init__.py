"""Approximate, untrusted tools that every search shares: budgets, evaluation, regions, optimisation."""
