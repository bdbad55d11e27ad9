"""Every figure by name. A new figure is a function from a scorer to a chart, and a line here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from engine.charts.panels import Chart
from engine.common.errors import MissingPart, UserError
from engine.common.progress import Progress
from engine.figures import adaptive_figures, cost, paper_claims, paper_figures
from engine.figures.stored import stored_chart
from engine.scoring.scorer import Scorer


class Figure(NamedTuple):
    title: str
    make: Callable[[Scorer], Chart]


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
