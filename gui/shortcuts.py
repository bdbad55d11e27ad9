"""Keys for keyboards of every layout, and the list of them that F1 shows."""

from collections.abc import Mapping
from html import escape

from PySide6.QtGui import QAction, QKeySequence

# Brackets need AltGr on most European keyboards, which Windows reports as Ctrl and Alt.
MORE_NOISE = "+", "=", "]", "Ctrl+Alt+]"
LESS_NOISE = "-", "[", "Ctrl+Alt+["
# A French keyboard has these where others have 1 to 5.
_FRENCH_DIGITS = "&é\"'("
_OTHERS = [
    ("0 to 9", "Say which digit is shown"),
    ("Arrows, Space", "Step, while presenting"),
    ("B", "Blank the screen, while presenting"),
    ("Esc", "Leave the audience view"),
]


def tab_keys(number: int) -> tuple[str, ...]:
    """The shortcuts of the tab with this number, from 1."""
    return f"Ctrl+{number}", f"Ctrl+{_FRENCH_DIGITS[number - 1]}"


def shortcut_table(actions: Mapping[str, QAction]) -> str:
    """Each action's first shortcut, as HTML in two columns."""
    native = QKeySequence.SequenceFormat.NativeText
    keys = [(each.shortcut().toString(native), text.rstrip("…")) for text, each in actions.items()]
    cells = [
        f"<td><b>{escape(key)}</b></td><td style='white-space:pre'>{text}    </td>"
        for key, text in keys + _OTHERS
        if key
    ]
    half = -(-len(cells) // 2)
    rows = "".join(f"<tr>{''.join(cells[at::half])}</tr>" for at in range(half))
    return f"<table cellspacing=5 style='white-space:pre'>{rows}</table>"
