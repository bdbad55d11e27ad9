"""The Rescue tab: learn a camera's noise, see whether that helps, and ship the result."""
