"""A verdict as one HTML page. It holds no picture, and needs no other file."""

from html import escape
from pathlib import PurePath

from engine.common.version import program_version
from engine.rescue.verdict import Row, Verdict

_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 56em; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.1em; font-weight: 500; opacity: .7 }
h2 { font-size: 1.05em; margin-top: 2em }
.answer { font-size: 1.35em; padding: .7em 1em; border-left: .3em solid; background: #8881 }
.bars { display: grid; grid-template-columns: max-content 1fr 3em; gap: .4em 1em }
.track { position: relative; background: #8882 }
.track div { position: absolute; height: 100%; print-color-adjust: exact }
.track .range { top: 45%; height: 10%; background: currentColor }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .35em .5em; text-align: right; border-bottom: 1px solid #8884 }
th:first-child, td:first-child { text-align: left }
tr:last-child td { font-weight: 600 }
"""


def verdict_page(verdict: Verdict) -> str:
    """The page's whole text."""
    header, rows = verdict.table()
    path = PurePath(verdict.model)
    title = escape(f"{path.name if path.is_absolute() else verdict.model} behind a noisy camera")
    lines = [
        "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
        for tag, cells in [("th", header), *(("td", row) for row in rows)]
    ]
    colour = "#009E73" if verdict.helps else "#E69F00"
    return "\n".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width">',
            f"<title>{title}</title><style>{_STYLE}</style><h1>{title}</h1>",
            f'<p class="answer" style="border-color:{colour}">{escape(verdict.headline)}</p>',
            f'<h2>{verdict.measure} in the recorded noise</h2><div class="bars">',
            *map(_bar, verdict.rows),
            "</div><h2>All figures</h2><table>",
            *lines,
            "</table><h2>How this was measured</h2>",
            *(f"<p>{escape(note)}</p>" for note in verdict.notes),
            f"<p>Made by BiasSwitch {program_version()}.</p></html>",
        ]
    )


def _bar(row: Row) -> str:
    low, high = row.noisy.interval
    return (
        f'<span>{escape(row.name)}</span><div class="track">'
        f'<div style="width:{row.noisy.accuracy:.1%};background:{row.colour}"></div>'
        f'<div class="range" style="left:{low:.1%};width:{high - low:.1%}"></div>'
        f"</div><b>{row.noisy.accuracy:.0%}</b>"
    )
