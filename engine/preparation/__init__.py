"""Turns a frame into network inputs."""
