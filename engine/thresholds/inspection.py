"""One noisy sample under inspection. It keeps what an edit leaves as it was."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from engine.charts.panels import Pictures, confusion
from engine.common.recent import Recent
from engine.live.status import describe_setting
from engine.scenes.scene import Scene
from engine.scoring.score import Score
from engine.switching.methods import PRESETS, colour_of, plain_name
from engine.thresholds import colours, guide, panels
from engine.thresholds.board import BLENDS, Neuron
from engine.thresholds.changes import Case, Changes, case_of
from engine.thresholds.edits import Edits
from engine.thresholds.hypotheses import Hypotheses, hypotheses
from engine.thresholds.maps import feature_maps
from engine.thresholds.marks import board_of, missing_table
from engine.thresholds.noisy_sample import NoisySample
from engine.thresholds.reversal import BothWays, both_ways
from engine.thresholds.snapshot import Focus, Mistakes, PaperTerms, Reading, ThresholdsSnapshot


class Inspection:
    """Makes the tab's views of one sample, for any edits and any neuron."""

    def __init__(self, sample: NoisySample) -> None:
        self.sample, self.board = sample, board_of(sample)
        self._hypotheses, self._curves = Recent[Hypotheses](1), Recent[dict[float, float]](4)

    def view(self, scene: Scene, focus: Focus) -> ThresholdsSnapshot:
        """What the tab shows of a scene that has this sample's noise and method."""
        sample, board, model = self.sample, self.board, self.sample.model
        # The marks are scored first, so that the network's cache ends up at the edits.
        others = self._other_readings
        edits, neuron, found, tried = self._neuron(scene)
        answers = sample.probabilities(edits).argmax(1)
        changes = Changes(sample.data.labels, sample.unedited.probabilities.argmax(1), answers)
        picture = focus.picture
        if picture is None or picture >= len(answers):
            # The reversal page keeps one picture through both of its steps.
            picture = 0 if focus.page == "reversal" else int(changes.by_interest[0])
        marks = panels.marks_of(board, neuron, found.theory if focus.page == "paper" else np.nan)

        detail: Case | BothWays | Pictures | Mistakes | PaperTerms | None = None
        if focus.page == "why":
            detail = case_of(sample, board, neuron, edits, picture)
        elif focus.page == "reversal" and model.abilities.reversible:
            detail = both_ways(sample, board, neuron, picture)
        elif focus.page == "maps":
            detail = feature_maps(sample, neuron, edits, picture)
        elif focus.page == "mistakes":
            detail = self._mistakes(changes, focus.cell)
        elif focus.page == "paper":
            roc = panels.roc(found, marks, board.thresholds(edits)[neuron.slot])
            detail = PaperTerms(roc, panels.table_picture(sample, neuron))

        note = missing_table(sample, board)
        if neuron.layer.number != scene.layer:
            wanted = list(model.layer_widths)[scene.layer]
            note = f"The set {board.set_name} has no layer {wanted}, so this is {neuron}. {note}"
        gained = len(changes.rows(False, True)) - len(changes.rows(True, False))
        now = Reading(
            f"Now: {abs(gained):,} {'more' if gained > 0 else 'fewer'} right" if gained else "Now",
            Score.of(answers == changes.truth),
            colours.CURRENT,
            f"{scene.chosen(model).name}, with the thresholds as they stand.",
        )
        return ThresholdsSnapshot(
            scene=scene,
            edits=edits,
            status=describe_setting(model, scene, sample.measured, sample.settings, 0),
            note=note or guide.RULE,
            next_step=guide.reversal_step(sample, detail)
            if isinstance(detail, BothWays)
            else guide.next_step(board, edits, focus),
            readings=[now, *others],
            scored_on=sample.samples.description,
            can_tune=len(sample.samples.practice) > 0,
            board=board,
            neuron=neuron,
            hypotheses=found,
            marks=marks,
            # Only a whole curve is shown: a line across a missing part would pass for a result.
            tried=dict(tried) if found.edges[-1] in tried else {},
            labels=model.labels,
            clean=sample.clean,
            noisy=sample.noisy,
            changes=changes,
            picture=picture,
            page=focus.page,
            detail=detail,
        )

    def try_thresholds(self, scene: Scene) -> Iterator[float]:
        """Scores the chosen neuron's threshold at each place that its curve lacks, and yields
        each place once it is done."""
        edits, neuron, found, tried = self._neuron(scene)
        quick, now = self.sample.network.abilities.quick, self.board.thresholds(edits)[neuron.slot]
        places = found.edges[:: 2 if quick else 10].tolist()
        if (edge := float(np.clip(now, places[0], places[-1]))) != now:
            places += np.linspace(edge, now, 6 if quick else 3)[1:].tolist()
        for place in places:
            if place not in tried:
                score = self.sample.score(self.board.moved(edits, neuron, place))
                tried[place] = 100 * score.accuracy
                yield place

    def prepare_blends(self, scene: Scene) -> Iterator[float]:
        """Answers the sample at each stop of the blend slider, and yields each stop once it is
        done. A blend moves every threshold, which takes twice as long as moving one."""
        edits, neuron, found, _ = self._neuron(scene)
        worked = False
        for share in BLENDS if self.board.can_blend and self.sample.network.abilities.quick else ():
            if self.sample.prepare(self.board.blended(edits, share)):
                worked = True
                yield share
        if worked:  # brings the network's cache back, for a drag of the chosen threshold
            self.sample.score(self.board.moved(edits, neuron, found.edges[0]))

    def _neuron(self, scene: Scene) -> tuple[Edits, Neuron, Hypotheses, dict[float, float]]:
        sample, board = self.sample, self.board
        edits, neuron = scene.chosen(sample.model).edits, board.chosen(scene.layer, scene.neuron)
        found = self._hypotheses.get(
            (neuron, sample.upstream(edits, neuron.layer.name)),
            lambda: hypotheses(sample, board, neuron, edits),
        )
        # The curve holds while only this neuron's threshold moves.
        others = board.moved(edits, neuron, board.start[neuron.slot])
        return edits, neuron, found, self._curves.get((neuron, others), dict)

    @cached_property
    def _other_readings(self) -> list[Reading]:
        sample, board, name = self.sample, self.board, self.board.clean_name
        marks = [(name, 0, colours.CLEAN, "where training left them")]
        if board.tuned is not None:
            marks.append(("tuned", 1, colours.TUNED, "where the table for this noise puts them"))
        readings = [
            Reading(
                f"{mark.title()} thresholds",
                sample.score(board.blended((), share)),
                colour,
                f"The same network with all thresholds on their {mark} marks, {where}.",
            )
            for mark, share, colour, where in marks
        ]
        baseline = sample.scene.baseline_name(sample.model)
        plain = plain_name(baseline, frozen=not sample.model.abilities.trainable)
        about = f"The baseline, {baseline}, on the same pictures. {PRESETS[baseline].summary}."
        return [*readings, Reading(plain, sample.baseline_score, colour_of(baseline), about)]

    def _mistakes(self, changes: Changes, cell: tuple[int, int] | None) -> Mistakes:
        labels, truth, answers = self.sample.model.labels, changes.truth, changes.after
        classes = panels.shown_classes(self.sample, answers)
        matrix = confusion([labels[index] for index in classes], classes, truth, answers)
        if cell is None or max(cell) >= len(classes):
            rows = np.flatnonzero(answers != truth)
            return Mistakes(matrix, None, f"{len(rows):,} misread", rows)
        true, given = classes[list(cell)]
        rows = np.flatnonzero((truth == true) & (answers == given))
        title = f"{len(rows):,} of {labels[true]} read as {labels[given]}"
        return Mistakes(matrix, cell, title, rows)
