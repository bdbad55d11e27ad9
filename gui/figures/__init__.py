"""The Figures tab: the shipped figures and the user's experiments, dressed and exported."""

from gui.figures.tab import FiguresTab

__all__ = ["FiguresTab"]
