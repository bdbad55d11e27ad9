import csv
import io
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, strategies
from PIL import Image

from engine.charts.drawing import pixels
from engine.charts.dress import Dress, dressed
from engine.charts.export import chart_csv, export_chart
from engine.charts.latex import chart_latex
from engine.charts.latex_text import latex_text
from engine.charts.panels import ACCURACY, Chart, Curve, Lines
from engine.charts.recipe import Recipe, public_path
from engine.common.errors import UserError
from engine.common.progress import Progress
from engine.figures.catalogue import FIGURES, shipped_chart

AWKWARD = """=$x$ <b>bold</b> & 50% "it's" a_b^c {\\input} ~#1 -- é"""


class Warnings(Progress):
    def __init__(self):
        self.heard = []

    def warn(self, message):
        self.heard.append(message)


@pytest.fixture
def chart():
    x, y = np.array([0, 0.5]), np.array([99.0, 80])
    curves = [Curve("a", "#009E73", x, y, y - 2, y + 1), Curve("b", "#E69F00", x, y - 30)]
    panel = Lines("Title", "Level", ACCURACY, curves, y_range=(40, 101))
    return Chart([panel], "A note.", recipe=Recipe(("evaluate",), "0123abcd"))


def rows(chart):
    return list(csv.DictReader(io.StringIO(chart_csv(chart).decode())))


def test_error_turns_the_values_their_interval_and_the_axis(chart):
    turned = dressed(chart, Dress(measure="error", y_limits=(None, 30)))
    assert [rows(turned)[1][key] for key in ("y", "low", "high")] == ["20", "19", "22"]
    assert (turned.panels[0].y_label, turned.panels[0].y_range) == ("Error (%)", (-1, 30))
    assert rows(dressed(turned, Dress(measure="accuracy"))) == rows(chart)


def test_a_dress_leaves_a_shipped_figures_other_quantities_alone():
    dress = Dress("Mine", y_label="Right", y_limits=(0, 50), names={"mixed": "Rival", "no": "No"})
    plain = shipped_chart("fig11")
    chart = dressed(plain, dress)
    top, lead = chart.panels
    assert (top.title, top.y_label, top.y_range) == ("Mine", "Right", (0, 50))
    assert (lead.y_label, lead.y_range) == ("Lead over Rival (points)", plain.panels[1].y_range)
    assert [row["series"] for row in rows(chart)] == [row["series"] for row in rows(plain)]
    assert chart.recipe.command.endswith("--y-limits 0,50 --name mixed=Rival")
    assert dressed(shipped_chart("kinds"), dress).title == "Mine"


@pytest.mark.parametrize(
    "dress",
    [Dress("x" * 201), Dress("a\0b"), Dress(x_limits=(1, 1)), Dress(y_limits=(float("nan"), 1))],
)
def test_a_dress_that_cannot_be_drawn_is_refused(chart, dress):
    with pytest.raises(UserError):
        dressed(chart, dress)


def test_words_stay_text_in_every_export(chart, tmp_path):
    awkward = dressed(chart, Dress(AWKWARD, "$\\broken{$", names={"a": "_hidden", "b": "$y$"}))
    png, svg, pdf, _, tex = export_chart(awkward, tmp_path, "a.b")
    with Image.open(png) as image:
        assert image.text["Title"] == AWKWARD
        command = image.text["Description"].splitlines()[0]
    assert AWKWARD in shlex.split(command)
    assert ElementTree.parse(svg).find("{*}title").text == AWKWARD
    # Drawn as maths, the letters would be in italics.
    assert "Oblique" not in svg.read_text()
    assert "<!-- _hidden -->" in svg.read_text()
    assert "<!-- Bands: 95% interval -->" in svg.read_text()
    assert b"/FontFile2" in pdf.read_bytes()
    assert b"/Type3" not in pdf.read_bytes()
    assert rows(awkward)[0]["panel"] == f"'{AWKWARD}"
    assert r"=\$x\$ \textless{}b\textgreater{}bold" in tex.read_text()


@given(strategies.text())
def test_latex_gets_no_command_or_open_brace_from_text(text):
    escaped = re.sub(r"\\[#$%&_{}]", "", latex_text(f"{text}\\def{{"))
    assert not set(escaped) & set("#$%&_^~\n")
    assert escaped.count("{") == escaped.count("}")
    assert "\\def" not in escaped


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_tables_compile_alone_and_within_a_paper(chart, tmp_path):
    (tmp_path / "own.tex").write_bytes(chart_latex(dressed(chart, Dress(f"{AWKWARD}\nσ ą 图"))))
    for name in FIGURES:
        (tmp_path / f"{name}.tex").write_bytes(chart_latex(shipped_chart(name)))
    inputs = "".join(rf"\input{{{name}}}\clearpage" for name in ("own", *FIGURES))
    paper = rf"\documentclass{{article}}\begin{{document}}\listoftables{inputs}\end{{document}}"
    (tmp_path / "paper.tex").write_text(paper)
    for name in ("own", "paper", "paper"):
        command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", name]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
        assert done.returncode == 0, (tmp_path / f"{name}.log").read_text("latin-1")[-1500:]


def test_a_users_own_tex_file_is_never_replaced(chart, tmp_path):
    (tmp_path / "paper.tex").write_text("My paper")
    progress = Warnings()
    written = export_chart(chart, tmp_path, "paper", progress)
    assert ((tmp_path / "paper.tex").read_text(), len(written)) == ("My paper", 4)
    assert "is kept" in progress.heard[0]


def test_widths_are_a_pages_and_grey_has_no_colour(chart):
    narrow, wide = (pixels(dressed(chart, Dress(width=n, grey=True)), 700, 9999) for n in (1, 2))
    assert narrow.shape[1] == wide.shape[1] == 700
    assert narrow.shape[0] > 1.4 * wide.shape[0]
    assert np.ptp(wide, axis=2).max() == 0 < np.ptp(pixels(chart, 300, 300), axis=2).max()


def test_long_words_stay_on_the_page(chart):
    long = "W" * 200
    picture = pixels(dressed(chart, Dress(long, long[:60], names={"a": long})), 500, 9999)
    assert picture[:, [0, -1]].min() == picture[[0, -1]].min() == 255


@pytest.mark.parametrize(
    ("path", "public"),
    [
        ("/home/ada/my data/digits", "~/my data/digits"),
        ("/media/ada/disk/digits", "digits"),
        ("/data/digits", "/data/digits"),
        ("data/digits", "data/digits"),
    ],
)
def test_a_recipe_never_names_the_user(monkeypatch, path, public):
    monkeypatch.setattr(Path, "home", lambda: Path("/home/ada"))
    assert public_path(Path(path)) == public
