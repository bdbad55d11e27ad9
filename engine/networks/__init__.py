"""The network interface, all that implements it, and the denoisers."""
