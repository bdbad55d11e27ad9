"""Every figure by name. A new figure is a function from a scorer to a chart, and a line here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from engine.charts.panels import Chart
from engine.charts.recipe import Recipe
from engine.common.errors import MissingPart, UserError
from engine.common.progress import Progress
from engine.figures import adaptive_figures, cost, paper_claims, paper_figures, photo_figures
from engine.figures.request import Request
from engine.figures.stored import stored_chart
from engine.pipeline import Framing
from engine.scoring.labelled_data import open_examples
from engine.scoring.scorer import Scorer
from engine.storage.loading import model_fingerprint
from engine.storage.tuned_folders import PHOTO_MODEL
from engine.switching.model import Model


class Figure(NamedTuple):
    """One of the catalogue's figures."""

    title: str
    make: Callable[[Scorer], Chart]
    # The model that its shipped numbers are of. None is the digit model.
    model: str | None = None


FIGURES = {
    "fig05": Figure("Gaussian noise samples", paper_figures.fig05),
    "fig06": Figure("Background samples", paper_figures.fig06),
    "fig07": Figure("The four base networks", paper_figures.fig07),
    "fig08": Figure("zero, one layer of biases", paper_figures.fig08),
    "fig09": Figure("zero, two layers of biases", paper_figures.fig09),
    "fig10": Figure("max with biases", paper_figures.fig10),
    "fig11": Figure("All together", paper_figures.fig11),
    "fig12": Figure("Camouflage training", paper_figures.fig12),
    "fig13": Figure("Reversal and biases", paper_figures.fig13),
    "fig14": Figure("Denoising autoencoders", paper_figures.fig14),
    "cost": Figure("Bytes, time and operations", cost.cost),
    "interpolation": Figure("Between and past table rows", paper_claims.interpolation),
    "mismatch": Figure("A sensor that is wrong", paper_claims.mismatch),
    "heaviside": Figure("Steeper activations", paper_claims.heaviside),
    "theory": Figure("Eq. 5 against tuning", paper_claims.theory),
    "gaussian": Figure("adaptive against mixed", adaptive_figures.gaussian),
    "kinds": Figure("Every kind of noise", adaptive_figures.kinds),
    "conditions": Figure("Conditions kept out of training", adaptive_figures.conditions),
    "ablation": Figure("What each part adds", adaptive_figures.ablation),
    "photos": Figure("A frozen photo model and its rivals", photo_figures.photos, PHOTO_MODEL),
}


def check_names(names: Sequence[str]) -> None:
    """Raises UserError if a name is no figure's."""
    if unknown := [name for name in names if name not in FIGURES]:
        raise UserError(f"There is no figure '{unknown[0]}'. Choose from: {', '.join(FIGURES)}.")


def shipped_for(model: Model) -> list[str]:
    """The figures whose shipped numbers are shown with this model. The default shows them all."""
    return [name for name, figure in FIGURES.items() if model.location in (None, figure.model)]


def shipped_chart(name: str) -> Chart:
    """A figure's shipped numbers, with the recipe that computes them."""
    model = FIGURES[name].model
    recipe = Recipe(Request().words(name, model), _shipped_fingerprint(model))
    return replace(stored_chart(name), recipe=recipe)


def compute(
    model: Model,
    request: Request,
    names: Sequence[str],
    progress: Progress,
    found: Callable[[str], object] = lambda description: None,
) -> Iterator[tuple[str, Chart]]:
    """The named figures or, with no names, all that the model has the parts for.

    `found` is told what the request's data turned out to be.
    """
    check_names(names)
    shipped = shipped_for(model)
    if not (request.data or model.samples) and shipped and set(names) <= set(shipped):
        for name in names or shipped:
            yield name, _in_place(name, "The model has no test images of its own.", progress)
        return
    framing = Framing("raw" if request.raw else "auto")
    examples = open_examples(model, request.data, request.limit, framing, progress)
    if examples.description:
        found(examples.description)
    fingerprint = model_fingerprint(model.location)
    progress.begin("Figures", len(names or FIGURES))
    scorer = Scorer(model, examples, request.seed, request.sensor, partial(progress.advance, 0))
    for name in names or FIGURES:
        try:
            chart = FIGURES[name].make(scorer)
        except MissingPart as error:
            # The ablation's networks do not ship, but its numbers do. They are not of other data.
            if name in shipped and not request.data:
                yield name, _in_place(name, str(error), progress)
            elif names:
                raise
            else:
                progress.warn(f"Skipped {name}. {error}")
        else:
            recipe = Recipe(request.words(name, model.location), fingerprint)
            yield name, replace(chart, recipe=recipe)
        progress.advance()


def _in_place(name: str, reason: str, progress: Progress) -> Chart:
    """The shipped numbers, marked as such, for a figure that cannot be computed."""
    progress.warn(f"{name} shows the shipped numbers. {reason}")
    chart = shipped_chart(name)
    return replace(chart, note=f"Shipped result, not recomputed. {chart.note}")


_shipped_fingerprint = cache(model_fingerprint)
