"""Building and giving talks."""
