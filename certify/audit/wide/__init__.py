"""Best constants, repairs and slack beyond scalars. Special cases suggest a value, and the methods must prove it."""
