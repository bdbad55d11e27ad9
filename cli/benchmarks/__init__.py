"""The rows of `biasswitch bench`."""
