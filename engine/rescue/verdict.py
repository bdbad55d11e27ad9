"""Whether tuning for a recorded noise helped, on pictures and frames that it never saw."""

import time
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Flags, Images, Ints
from engine.common.progress import Progress
from engine.common.statistics import lead
from engine.measuring.readings import Readings
from engine.noise.injector import CLEAN, Injector, Noise
from engine.noise.kinds import NoiseKind
from engine.pipeline import Pipeline
from engine.scoring.score import Score
from engine.scoring.scorer import Scorer, Trial
from engine.sources.mnist import Dataset
from engine.switching.methods import Method, colour_of, method_named, plain_name
from engine.switching.model import Model
from engine.switching.settings import apply, choose, restore

_FILTERS = {"median": "A median filter", "nlm": "Non-local means"}
_TIMED_PIXELS = 1_200_000
# Labels that the untouched model gets right less often than this are not those of its classes.
_LEAST_ACCURACY = 0.2


class Row(NamedTuple):
    """One contender's results."""

    method: str
    name: str
    colour: str
    noisy: Score
    clean: Score
    # Agreement with the clean twin's answer on the real noisy frames, where there are pairs.
    pairs: Score | None
    # For one noisy picture, measuring included.
    milliseconds: float
    # Beside the untouched model's weights.
    added_bytes: int


@dataclass(frozen=True)
class Verdict:
    """The answer first, then the numbers that it rests on. The last row is ours."""

    model: str
    helps: bool
    headline: str
    # "Accuracy", or "Agreement" where there were no labels.
    measure: str
    rows: list[Row]
    notes: list[str]

    def table(self) -> tuple[list[str], list[list[str]]]:
        """The header and the rows, as text. Scores have their 95% intervals."""
        header = ["Method", "In the noise", "Clean", "Real pairs", "Time", "Added size"]
        rows = [
            [
                row.name,
                *(each and _with_interval(each) for each in (row.noisy, row.clean, row.pairs)),
                f"{row.milliseconds:.2g} ms"
                if row.milliseconds < 10
                else f"{row.milliseconds:.0f} ms",
                f"{row.added_bytes / 1e6:.1f} MB" if row.added_bytes else "none",
            ]
            for row in self.rows
        ]
        shown = [place for place, cell in enumerate(rows[0]) if cell]
        return [header[place] for place in shown], [
            [str(row[place]) for place in shown] for row in rows
        ]

    def record(self) -> dict[str, object]:
        """The verdict as plain values, for JSON."""

        def plain(score: Score) -> dict[str, float]:
            low, high = score.interval
            return {"score": score.accuracy, "low": low, "high": high, "n": score.images}

        rows = [
            {
                key: plain(value) if isinstance(value, Score) else value
                for key, value in row._asdict().items()
                if key != "colour"
            }
            for row in self.rows
        ]
        facts = {"helps": self.helps, "verdict": self.headline, "measure": self.measure.lower()}
        return facts | {"methods": rows, "notes": self.notes}


class Evidence(NamedTuple):
    """All that was kept out of the tuning."""

    images: Images
    labels: Ints | None
    # The recorded kind, made of other frames than those that were tuned on.
    kind: NoiseKind
    frames: int
    # Clean and noisy network inputs of the same scenes.
    pairs: tuple[Images, Images] | None


def judge(
    tuned: Model, before: Model, evidence: Evidence, notes: list[str], seed: int, progress: Progress
) -> Verdict:
    """Scores the tuned model beside the untouched one, the filters, and what it was `before`."""
    kinds = {**tuned.own_kinds, evidence.kind.name: evidence.kind}
    tuned, before = (replace(model, own_kinds=kinds) for model in (tuned, before))
    rivals = [
        name for name in ("zero", *_FILTERS, "bn-adapt", "mixed-all") if name in tuned.method_names
    ]
    contenders = {name: (tuned, name) for name in rivals}
    if before.estimator:
        contenders["before"] = before, before.default_method
    contenders["ours"] = tuned, tuned.default_method

    untouched = tuned.sets["zero"].probabilities
    own = untouched(evidence.images).argmax(1)
    labelled = evidence.labels is not None and (own == evidence.labels).mean() >= _LEAST_ACCURACY
    data = Dataset(evidence.images, evidence.labels if labelled else own)  # type: ignore[arg-type]
    scorer = Scorer(tuned, data, seed, pulse=lambda: progress.advance(0))
    noise = (Noise(evidence.kind.name, 1),)
    real = evidence.pairs and Scorer(
        tuned, Dataset(evidence.pairs[1], untouched(evidence.pairs[0]).argmax(1))
    )
    sample = Injector(seed, kinds)(data.images[: tuned.batch_size(_TIMED_PIXELS)], noise)

    progress.begin("Judging", len(contenders))
    rows, right = [], {}
    for key, (model, name) in contenders.items():
        method = method_named(name)
        noisy, clean = right[key] = scorer.curve(method, [Trial(noise), Trial()], model)
        title = {"ours": "Tuned for this camera", "before": "Switching, before this tuning"}.get(
            key
        )
        rows.append(
            Row(
                name if key != "before" else f"{name} (before)",
                title or plain_name(name, frozen=True),
                colour_of("switch" if key == "before" else name),
                Score.of(noisy),
                Score.of(clean),
                Score.of(real.correct(method, Trial(), model)) if real else None,
                _milliseconds(model, method, sample),
                _added_bytes(model, method),
            )
        )
        progress.advance()

    measure = "Accuracy" if labelled else "Agreement"
    how = (
        "Scores are accuracy against the labels"
        if labelled
        else "With no labels, scores are agreement with the untouched model's clean answers"
    )
    method_note = (
        f"{how}, on {len(data):,} pictures, in noise from {evidence.frames} frame(s). The tuning "
        "saw none of those pictures or frames. The ranges are 95% intervals."
    )
    helps, answer = headline(right, measure.lower())
    return Verdict(tuned.name, helps, answer, measure, rows, [method_note, *notes])


def headline(right: dict[str, Flags], measure: str) -> tuple[bool, str]:
    """Whether the tuning is worth having, and why. `right` has each contender's right answers, in
    the noise and then on clean pictures."""
    noisy = {key: rows[0] for key, rows in right.items()}
    ours, untouched, clean = noisy["ours"], noisy["zero"], right["zero"][1]

    def beats(first: Flags, second: Flags) -> bool:
        gap, margin = lead(first, second)
        return bool(gap > margin)

    def against(key: str) -> str:
        return f"{noisy[key].mean():.0%} against the tuned model's {ours.mean():.0%}"

    best_filter = max(_FILTERS, key=lambda name: noisy[name].mean())
    helps = False
    if not beats(ours, untouched):
        sentences = [
            f"The tuning does not help beyond chance: the untouched model gets {against('zero')}."
        ]
        if not beats(clean, untouched):
            sentences.append("This noise does the untouched model little harm.")
    elif enough := next((name for name in _FILTERS if not beats(ours, noisy[name])), None):
        close = " So few pictures cannot tell those apart." * bool(
            ours.mean() - noisy[enough].mean() > 0.02
        )
        sentences = [f"{_FILTERS[enough]} would do: it gets {against(enough)}.{close}"]
    else:
        helps = True
        sentences = [
            f"It helps. In this noise, {measure} rises from {untouched.mean():.0%} to "
            f"{ours.mean():.0%}; the best simple filter gets {noisy[best_filter].mean():.0%}."
        ]
        others = {
            "before": "The model as it was",
            "bn-adapt": "Batch-norm adaptation",
            "mixed-all": "A network retrained on every noise",
        }
        sentences += [
            f"{name} comes as close as chance allows, or does better: {against(key)}."
            for key, name in others.items()
            if key in noisy and not beats(ours, noisy[key])
        ][:1]
    if beats(clean, right["ours"][1]):
        sentences.append(
            f"On clean pictures it costs {lead(clean, right['ours'][1])[0]:.1f} points."
        )
    return helps, " ".join(sentences)


def _with_interval(score: Score) -> str:
    low, high = score.interval
    return f"{score.accuracy:.1%} ({100 * low:.0f} to {100 * high:.0f})"


def _milliseconds(model: Model, method: Method, images: Images) -> float:
    """The time for one image. A method that does not switch need not measure."""
    pipeline, start = Pipeline(model), time.perf_counter()
    measures = method.biases != "off" or method.calibrate
    readings = pipeline.read(images, ())[1] if measures else Readings.told(CLEAN, len(images))
    given = restore(model, method, images)
    apply(model, choose(model, method, readings), given, pipeline.networks(method))
    return 1000 * (time.perf_counter() - start) / len(images)


def _added_bytes(model: Model, method: Method) -> int:
    """The size, as float16, of what a method needs beside the untouched network."""
    switches = method.biases != "off" and model.estimator
    names = [name for name in model.sets_used(method.sets) if name != "bn-adapt"]
    tensors = [
        *(switches.network.parameters() if switches else ()),
        *(each for name in names if name != "zero" for each in model.sets[name].tensors.values()),
    ]
    tables = (
        table for name in names if switches for table in model.tables_of(name).tables.values()
    )
    rows = sum(np.size(each) for table in tables for each in table.biases.values())
    return 2 * (rows + sum(each.numel() for each in tensors))
