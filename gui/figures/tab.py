"""The Figures tab: a list of figures, one of them as it will print, and its dress."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QApplication, QWidget

from engine.charts.dress import Dress
from engine.experiments.files import write_experiment
from engine.experiments.sheets import Sheet, named_figures
from engine.figures.request import Request
from gui import dialogs
from gui.exports import Exports
from gui.figures.data_choice import DataChoice
from gui.figures.dress_panel import DressPanel
from gui.figures.experiment_dialog import ExperimentDialog
from gui.figures.sheet_list import SheetList
from gui.figures.shelf import Shelf
from gui.state import State
from gui.widgets.basics import Choice, Line, Paragraph, button, column, holding, row
from gui.widgets.chart_view import ChartView
from gui.widgets.task_bar import TaskBar

_FIRST_SHOWN = "fig11"
_SIZES = {None: "all images", 2000: "2,000 images", 500: "500 images", 50: "50 images"}


class FiguresTab(QWidget):
    """Shows the shelf's sheets, and passes the user's wishes on to it."""

    def __init__(self, state: State, exports: Exports, own: bool = True) -> None:
        """Without `own`, the user's kept experiments are not listed."""
        super().__init__()
        self._state, self._exports, self.current = state, exports, ""
        self.task, self.names, self.dress = TaskBar(), SheetList(), DressPanel()
        self.shelf = Shelf(self, state, exports, self.task)
        self.dialog = ExperimentDialog(self, state)
        self.origin, self.findings, self.view = Line(bold=True), Paragraph(), ChartView("Figure")
        self.data = DataChoice()
        self.size_choice = Choice("How many images: a fair sample.", lambda _: None, _SIZES)
        self.size_choice.setMinimumContentsLength(9)
        policy = self.task.sizePolicy()
        policy.setRetainSizeWhenHidden(False)  # it takes the place of the buttons
        self.task.setSizePolicy(policy)
        self._make_buttons()
        self._arrange()

        self.view.export_wanted.connect(self._export)
        self.view.dress_action.setVisible(False)
        self.names.picked.connect(self.choose)
        self.dress.changed.connect(self._take_dress)
        self.dialog.wanted.connect(self.shelf.run)
        self.shelf.changed.connect(self._show_change)
        self.shelf.added.connect(self.choose)
        self.task.running.connect(self._show_controls)
        state.model_changed.connect(self._take_model)
        state.changed.connect(self._face_audience)
        self._take_model()
        self.choose("")
        self._face_audience()
        self.shelf.load(own)

    @property
    def sheet(self) -> Sheet | None:
        """The figure that is on show."""
        return self.shelf.sheets.get(self.current)

    def choose(self, key: str) -> None:
        """Shows the sheet with this key."""
        self.current = key
        sheet = self.sheet
        self.dress.display(sheet.undressed if sheet else None, sheet.dress if sheet else Dress())
        self._show(keep=False)

    def _make_buttons(self) -> None:
        self.new = button(
            "New experiment…",
            "Compare methods of your choice, in your noise, on your data.",
            lambda: self.dialog.propose(),
        )
        self.open = button("Open…", "Open an experiment that was saved.", self._open)
        self.again = button(
            "Change and run…", "Start a new experiment from this one, which stays.", self._again
        )
        self.save = button(
            "Save as…", "Write the experiment and its numbers to a file, to pass on.", self._save
        )
        self.remove = button("Remove", "Take this figure off the list.", self._remove)
        self.recompute = button(
            "Recompute",
            "Run this figure's experiment now, with the current model and seed.",
            lambda: self._recompute([self.current]),
        )
        self.recompute_all = button(
            "Recompute all",
            "Run every figure's experiment. Shared work is done once.",
            lambda: self._recompute([]),
        )
        self.export = button("Export…", "Write PNG, SVG, PDF, CSV and a LaTeX table.", self._export)
        self.export_all = button(
            "Export all…", "Write every figure into a folder.", self._export_all
        )
        self.copy = button(
            "Copy as command", "Copy the command line that makes these numbers.", self._copy
        )

    def _arrange(self) -> None:
        self._for_catalogue = holding(
            row((self.data, 1), self.size_choice, self.recompute, self.recompute_all)
        )
        self._for_own = holding(row(self.again, self.save, self.remove, None))
        left = holding(column(row((self.new, 1), self.open), (self.names, 1), spacing=6))
        exporting = row(self.export, self.export_all)
        right = holding(column((self.dress, 1), self.copy, exporting, spacing=6))
        tools = holding(row((self._for_catalogue, 1), (self._for_own, 1), (self.task, 1)))
        self._controls = left, right, tools, self.origin
        middle = column(tools, self.origin, (self.view, 1), self.findings, spacing=6)
        self.setLayout(row((left, 5), (middle, 13), (right, 6), margin=6, spacing=12))

    def _take_model(self) -> None:
        model = self._state.model
        self.dialog.reject()
        self.data.display(model, None)
        self.size_choice.select(None if model.abilities.quick else 50)

    def _face_audience(self) -> None:
        """An audience sees the figure alone, laid out wide."""
        if (presenting := self._state.presenting) != self.origin.isHidden():
            for widget in self._controls:
                widget.setVisible(not presenting)
            self._show(keep=True)

    def _show_change(self, key: str) -> None:
        sheet = self.sheet
        if sheet is None or (not key and sheet.in_catalogue):
            sheets = self.shelf.sheets.values()
            ready = [each.key for each in sheets if each.in_catalogue and each.chart]
            self.choose(_FIRST_SHOWN if _FIRST_SHOWN in ready or not ready else ready[0])
        elif key != self.current:
            self._show_controls()
        else:
            self.dress.follow(sheet.undressed, sheet.dress)
            self._show(keep=True)

    def _show(self, keep: bool) -> None:
        sheet = self.sheet
        figure = sheet and sheet.figure
        self.findings.setText(" ".join(figure.findings) if figure else "")
        if figure:
            shown = replace(figure, width=2) if self._state.presenting else figure
            self.view.show_chart(lambda: shown, keep=keep)
        else:
            self.view.show_chart(None, _why_empty(sheet))
        self._show_controls()

    def _show_controls(self, *_: object) -> None:
        sheet, running = self.sheet, not self.task.isHidden()
        self.names.display(self.shelf.sheets.values(), self.current)
        self.origin.setText(f"{sheet.title} ({sheet.origin})" if sheet else "")
        self._for_catalogue.setVisible(bool(sheet and sheet.in_catalogue) and not running)
        self._for_own.setVisible(bool(sheet and not sheet.in_catalogue) and not running)
        self.new.setEnabled(not running)
        for widget in (self.again, self.save):
            widget.setVisible(bool(sheet and sheet.experiment))
        for widget in (self.export, self.copy):
            widget.setEnabled(bool(sheet and (sheet.chart or sheet.outcome)))

    def _take_dress(self, dress: Dress) -> None:
        self.shelf.update(self.current, dress=dress)

    def _recompute(self, names: list[str]) -> None:
        request = Request(self.data.path, self.size_choice.value, self._state.scene.seed)
        self.shelf.recompute(names, request)

    def _again(self) -> None:
        if sheet := self.sheet:
            self.dialog.propose(sheet.experiment, sheet.dress)

    def _open(self) -> None:
        if path := dialogs.file_to_open(self, "Open an experiment", "Experiments (*.json)"):
            self.shelf.open(path)

    def _save(self) -> None:
        if sheet := self.sheet:
            write = partial(write_experiment, saved=sheet.saved)
            self._exports.save("Save the experiment", sheet.file_name, "json", write)

    def _remove(self) -> None:
        sheet, yes = self.sheet, dialogs.Button.Yes
        if sheet and sheet.outcome:
            question = f"Delete '{sheet.title}' and its numbers?"
            if dialogs.ask(self, question, yes | dialogs.Button.Cancel) != yes:
                return
        self.shelf.remove(self.current)

    def _copy(self) -> None:
        figure = self.sheet and self.sheet.figure
        if figure and figure.recipe:
            QApplication.clipboard().setText(figure.recipe.command)
            self._exports.wrote.emit(f"Copied: {figure.recipe.command[:200]}")

    def _export(self, *_: object) -> None:
        if (sheet := self.sheet) and (figure := sheet.figure):
            self._exports.chart(sheet.file_name, figure)

    def _export_all(self) -> None:
        if figures := named_figures(self.shelf.sheets.values()):
            self._exports.charts(figures)
        else:
            self._state.complain("There are no figures yet. Press Recompute all.")


def _why_empty(sheet: Sheet | None) -> str:
    if sheet is None:
        return ""
    if sheet.running:
        return "The first points are on their way."
    if sheet.experiment:
        return "This experiment has no numbers yet. Press Change and run."
    return "No numbers of this figure ship for this model. Press Recompute, or New experiment."
