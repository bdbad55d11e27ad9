"""`adaptive` against its rivals, over models that differ in their training seed.

    python scripts/compare_models.py FOLDER... [--validation]

Each model is scored blind on its own test set, in every kind and level and in the held-out
conditions. With --validation, it is scored on its validation set and the development conditions.
"""

import argparse

import numpy as np

from engine.common.arrays import Floats
from engine.figures.curves import sweep
from engine.noise.conditions import DEVELOPMENT, HELD_OUT
from engine.scoring.scorer import Scorer, Trial
from engine.storage.loading import load_model
from engine.switching.methods import method_named

# By method, the error in percent of each trial.
Errors = dict[str, Floats]


def errors(scorer: Scorer, names: list[str], trials: list[Trial]) -> Errors:
    """The errors of those of the methods that the scorer's model has."""
    present = [name for name in names if name in scorer.model.method_names]
    right = scorer.curves(list(map(method_named, present)), trials)
    return dict(zip(present, 100 - 100 * right.mean(2)))


def report(title: str, trials: list[Trial], by_model: list[Errors]) -> None:
    """Prints each model's mean errors, and the trials in which `adaptive` is worst off."""
    print(title)
    ours = np.array([each["adaptive"] for each in by_model])
    for name in by_model[0]:
        theirs = np.array([each[name] for each in by_model if name in each])
        print(f"  {name}: mean error {theirs.mean():.2f}%, by model {theirs.mean(1).round(2)}")
        if name != "adaptive":
            leads = theirs.mean(0) - ours.mean(0)
            worst = (
                f"{leads[row]:+.2f} ({trials[row].condition or trials[row].noise[0]})"
                for row in leads.argsort()[:5]
            )
            print(f"    adaptive has {ours.mean() / theirs.mean():.3f} of that")
            print(f"    its least leads: {', '.join(worst)}")


def compare(scorers: list[Scorer], conditions: list[str]) -> None:
    """Prints the comparison in every kind and level, and in these conditions."""
    in_kinds = [trial for kind in scorers[0].model.ranges for trial in sweep(scorers[0], kind)]
    in_conditions = [Trial(condition=name) for name in conditions]
    for title, names, trials in (
        ("All kinds and levels", ["adaptive", "mixed-all", "mixed"], in_kinds),
        ("Conditions", ["adaptive", "mixed-all+norm", "mixed-all"], in_conditions),
    ):
        report(title, trials, [errors(scorer, names, trials) for scorer in scorers])


def main() -> None:
    """Compares the models that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--validation", action="store_true")
    arguments = parser.parse_args()
    split = "validation" if arguments.validation else "test"
    models = map(load_model, arguments.folders)
    scorers = [Scorer(model, model.samples(split)) for model in models if model.samples]
    compare(scorers, list(DEVELOPMENT if arguments.validation else HELD_OUT))


if __name__ == "__main__":
    main()
