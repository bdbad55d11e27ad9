"""The light and dark themes, and type that grows with the window."""

from typing import Literal, get_args

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

Theme = Literal["system", "light", "dark"]
THEMES: tuple[Theme, ...] = get_args(Theme)
# By theme: the colours of the window, of its panels and of text.
_COLOURS = {"light": ("#EFEFEF", "#FFFFFF", "#000000"), "dark": ("#2B2D31", "#1A1B1E", "#F0F0F0")}
_Role = QPalette.ColorRole


def set_theme(theme: Theme) -> None:
    """Colours the application. Qt's own colour schemes do nothing on X11, or offscreen."""
    palette = QPalette()
    if theme in _COLOURS:
        window, panel, text = map(QColor, _COLOURS[theme])
        palette = QPalette(window, window)
        for roles, colour in (
            ((_Role.Base, _Role.ToolTipBase), panel),
            ((_Role.AlternateBase, _Role.Window, _Role.Button), window),
            ((_Role.Text, _Role.WindowText, _Role.ButtonText, _Role.ToolTipText), text),
            ((_Role.PlaceholderText,), QColor("grey")),
            ((_Role.Highlight,), QColor("#1E88D2")),
            ((_Role.HighlightedText,), QColor("white")),
        ):
            for role in roles:
                palette.setColor(role, colour)
        for role in (_Role.Text, _Role.WindowText, _Role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("grey"))
    QApplication.setPalette(palette)


def font_for(size: QSize, usual: QSize) -> QFont:
    """The system's font, enlarged in steps for a window that is larger than `usual`."""
    factor = min(size.width() / usual.width(), size.height() / usual.height())
    font = QFont()
    font.setPointSizeF(QApplication.font().pointSizeF() * max(1, int(4 * factor) / 4))
    return font
