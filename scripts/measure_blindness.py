"""What it costs `adaptive` to measure the noise itself, on the test set."""

import numpy as np

from engine.measuring.readings import Sensor
from engine.noise.injector import Noise
from engine.pipeline import Pipeline
from engine.scoring.evaluation import evaluate
from engine.sources.mnist import Dataset, bundled_test
from engine.storage.loading import load_model
from engine.switching.methods import method_named


def main() -> None:
    """Prints the estimator's error, its cost in accuracy, and how soon it follows a change."""
    model, data = load_model(), bundled_test()
    errors = [
        np.abs(
            Pipeline(model, stills=True)
            .run([], data.images, [Noise("gaussian", level)])
            .measured.level
            - level
        ).mean()
        for level in model.levels("gaussian")
    ]
    print(
        f"Level from one frame: error {np.mean(errors):.3f}, {errors[0]:.3f} clean, "
        f"{max(errors):.3f} at worst"
    )

    noises = [Noise(kind, share * top) for kind, top in model.ranges.items() for share in (0.5, 1)]

    def accuracies(images: Dataset, sensor: Sensor | None = None) -> np.ndarray:
        scores = evaluate(
            model, images, [method_named("adaptive")], [(noise,) for noise in noises], sensor=sensor
        )
        return 100 * np.array([result.score.accuracy for result in scores])

    blind = accuracies(data)
    for name, other in (
        ("a sensor", accuracies(data, Sensor())),
        ("sorted by class", accuracies(data[np.argsort(data.labels)])),
    ):
        print(
            f"Against {name}: {(other - blind).mean():+.2f} points on average, "
            f"{np.abs(other - blind).max():.2f} at most"
        )

    frames = []
    for before in noises:
        for after in noises:
            stream = Pipeline(model)
            stream.run([], data.images[:20], [before])
            levels = stream.run([], data.images[20:50], [after]).measured.level
            frames.append(
                1 + int((np.abs(levels - after.level) < 0.06).argmax())
                if abs(levels[-1] - after.level) < 0.1
                else len(levels)
            )
    print(
        f"A sudden change is followed to within 0.06 in {np.median(frames):.0f} frames, "
        f"{max(frames)} at most"
    )


if __name__ == "__main__":
    main()
