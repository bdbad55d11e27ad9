"""Computes the shipped results from the shipped weights: every figure, and the Live tab's
reference curves. Names limit it to some figures, or to `curves`.

The ablation needs its networks first: biasswitch train weights --parts 'ablation/*'
The figure `photos` is computed only with `photos=FOLDER`, which names the labelled test photos.
"""

import sys
from pathlib import Path

from engine.common.devices import best_device
from engine.figures.catalogue import FIGURES
from engine.figures.curves import presets
from engine.figures.stored import store_chart, store_curves
from engine.scoring.labelled_data import open_examples
from engine.scoring.scorer import Scorer
from engine.sources.mnist import bundled_test
from engine.storage.loading import load_model

IN_EVERY_KIND = ("adaptive", "switch", "mixed", "mixed-all", "mixed-all+norm", "zero", "zero+bias")
IN_OWN_KIND = {
    "gaussian": ("max", "max+bias", "specialist", "dae-zero", "dae-max", "dae-mixed"),
    "background": ("dark", "dark+bias"),
}


def main(names: list[str]) -> None:
    """Computes and stores the named results, or all of them."""
    scorer = Scorer(load_model(), bundled_test())
    for name in names or ["curves", *(name for name in FIGURES if not FIGURES[name].model)]:
        if name == "curves":
            store_curves(
                {
                    (method, kind): rows
                    for kind in scorer.model.ranges
                    for method, rows in presets(
                        scorer, kind, *IN_EVERY_KIND, *IN_OWN_KIND.get(kind, ())
                    ).items()
                }
            )
            continue
        name, _, data = name.partition("=")
        figure = FIGURES[name]
        chart = figure.make(_scorer_of(figure.model, Path(data)) if figure.model else scorer)
        store_chart(name, chart)
        print(name, *chart.findings, flush=True)


def _scorer_of(name: str, data: Path) -> Scorer:
    model = load_model(name, best_device())
    return Scorer(model, open_examples(model, data))


if __name__ == "__main__":
    main(sys.argv[1:])
