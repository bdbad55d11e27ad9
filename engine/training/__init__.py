"""Makes the parts of a model: parameter sets, tables, switch points and estimators."""
