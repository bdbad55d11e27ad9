"""Every figure by name. A new figure is a function from a scorer to a chart, and a line here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from engine.charts import Chart
from engine.errors import MissingPart, UserError
from engine.figures import arguments, beyond, cost, paper
from engine.figures.stored import stored_chart
from engine.progress import Progress
from engine.scoring import Scorer


class Figure(NamedTuple):
    title: str
    make: Callable[[Scorer], Chart]


FIGURES = {
    "fig05": Figure("Gaussian noise samples", paper.fig05),
    "fig06": Figure("Background samples", paper.fig06),
    "fig07": Figure("The four base networks", paper.fig07),
    "fig08": Figure("zero, one layer of biases", paper.fig08),
    "fig09": Figure("zero, two layers of biases", paper.fig09),
    "fig10": Figure("max with biases", paper.fig10),
    "fig11": Figure("All together", paper.fig11),
    "fig12": Figure("Camouflage training", paper.fig12),
    "fig13": Figure("Reversal and biases", paper.fig13),
    "fig14": Figure("Denoising autoencoders", paper.fig14),
    "cost": Figure("Bytes, time and operations", cost.cost),
    "interpolation": Figure("Between and past table rows", arguments.interpolation),
    "mismatch": Figure("A sensor that is wrong", arguments.mismatch),
    "heaviside": Figure("Steeper activations", arguments.heaviside),
    "theory": Figure("Eq. 5 against tuning", arguments.theory),
    "gaussian": Figure("adaptive against mixed", beyond.gaussian),
    "kinds": Figure("Every kind of noise", beyond.kinds),
    "conditions": Figure("Conditions kept out of training", beyond.conditions),
    "ablation": Figure("What each part adds", beyond.ablation),
}


def check_names(names: Sequence[str]) -> None:
    if unknown := [name for name in names if name not in FIGURES]:
        raise UserError(f"There is no figure '{unknown[0]}'. Choose from: {', '.join(FIGURES)}.")


def compute(
    scorer: Scorer, names: Sequence[str], progress: Progress
) -> Iterator[tuple[str, Chart]]:
    """No names means every figure that the model has the parts for."""
    check_names(names)
    progress.begin("Figures", len(names or FIGURES))
    for name in names or FIGURES:
        try:
            yield name, FIGURES[name].make(scorer)
        except MissingPart as error:
            if (
                scorer.model.location is None
            ):  # the ablation's networks do not ship, but its numbers do
                progress.warn(f"{name} shows the shipped numbers. {error}")
                chart = stored_chart(name)
                yield name, replace(chart, note=f"Shipped result, not recomputed. {chart.note}")
            elif names:
                raise
            else:
                progress.warn(f"Skipped {name}. {error}")
        progress.advance()
