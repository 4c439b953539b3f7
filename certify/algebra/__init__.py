"""Exact, untrusted tools that every search shares: building terms, polynomials, and the bridge to sympy."""
