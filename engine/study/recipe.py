"""The recipe that a study's pictures carry."""

from pathlib import Path

from engine.charts.recipe import Recipe, exactly, options
from engine.figures.request import model_word
from engine.storage.loading import model_fingerprint
from engine.study.run import Options


def study_recipe(data: Path, chosen: Options, model: str | None = None) -> Recipe:
    """The `study` command for these options. `model` is where its network lies, if it has one."""
    levels = (f"{kind}={','.join(map(exactly, each))}" for kind, each in chosen.levels.items())
    words = (
        *("study", data, "out"),
        *(word for each in levels for word in options(levels=each)),
        *options(model=model_word(model), limit=chosen.limit, seed=chosen.seed or None),
    )
    return Recipe(words, model_fingerprint(model) if model else "")
