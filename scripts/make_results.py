"""Computes the shipped results from the shipped weights: every figure, and the Live tab's
reference curves. Names limit it to some figures, or to `curves`.

The ablation needs its networks first: biasswitch train weights --parts 'ablation/*'
"""

import sys

from engine.figures.catalogue import FIGURES
from engine.figures.curves import presets
from engine.figures.stored import store_chart, store_curves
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
    for name in names or ["curves", *FIGURES]:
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
        chart = FIGURES[name].make(scorer)
        store_chart(name, chart)
        print(name, *chart.findings, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
