"""A frozen photo model's methods beside their rivals, in every kind of noise."""

import numpy as np

from engine.charts.panels import Chart, Panel
from engine.common.errors import MissingPart
from engine.figures.adaptive_figures import error_bars
from engine.figures.curves import accuracy_panel, method_note, sweep
from engine.scoring.scorer import Scorer
from engine.switching.methods import method_named

_METHODS = ("adaptive", "mixed", "zero+bias", "bn-adapt", "median", "nlm", "zero")
# Few, since a photo takes a thousand times as long as a digit.
_LEVELS = 3


def photos(scorer: Scorer) -> Chart:
    """Accuracy on clean photos, and at half and all of each kind's range; then the mean error."""
    model = scorer.model
    if model.abilities.trainable:
        raise MissingPart("It needs a photo model, and labelled photos.")
    names = [name for name in _METHODS if name in model.method_names]
    methods, levels = (
        list(map(method_named, names)),
        {kind: model.levels(kind, _LEVELS) for kind in model.ranges},
    )
    first = next(iter(levels))
    clean = scorer.curves(methods, sweep(scorer, first, [0]))
    noisy = {kind: scorer.curves(methods, sweep(scorer, kind, x[1:])) for kind, x in levels.items()}
    panels: list[Panel] = [
        accuracy_panel(
            kind, kind, levels[kind], dict(zip(names, np.concatenate([clean, right], 1)))
        )
        for kind, right in noisy.items()
    ]
    bars = error_bars(
        "All kinds, in noise", dict(zip(names, np.concatenate(list(noisy.values()), 1)))
    )
    means = ", ".join(f"{name} {100 - error:.1f}%" for name, error in zip(names, bars.values))
    note = f"{model.name}. {method_note(scorer)}"
    if "zero+bias" in names and (lacking := set(levels) - set(model.tables["zero"].kinds)):
        note += f" zero+bias has no table for {', '.join(sorted(lacking))}."
    return Chart([*panels, bars], note, columns=3, findings=[f"Mean accuracy in noise: {means}."])
