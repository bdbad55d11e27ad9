"""The noise study: train on one version of a data set, and test on every other."""
