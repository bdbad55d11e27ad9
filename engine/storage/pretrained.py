"""Frozen classifiers from Hugging Face, with their own preprocessing and labels."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from engine.common.arrays import Picture
from engine.common.errors import UserError
from engine.common.progress import SILENT, Progress
from engine.networks.wrapped import WrappedNetwork
from engine.preparation.frames import Prepared, in_colour
from engine.switching.model import Model


@dataclass(frozen=True, eq=False)
class _Processor:
    """The model's resize and crop. Its normalisation comes later, after the noise."""

    processor: Any

    def __call__(self, frame: Picture) -> Prepared:
        image = Image.fromarray(in_colour(frame))
        if max(image.size) > 8 * min(image.size):  # a sliver would be enlarged without bound
            image = image.resize(np.minimum(image.size, 8 * min(image.size)).tolist())
        pixels = self.processor(image, do_rescale=False, do_normalize=False)["pixel_values"][0]
        channels_last = np.moveaxis(np.asarray(pixels), 0, -1)
        return Prepared.whole(np.ascontiguousarray(channels_last, np.uint8), frame)


def _download(name: str, progress: Progress) -> str:
    """The model's folder in the user's cache. Only settings and safetensors are fetched."""
    from huggingface_hub import snapshot_download
    from tqdm import tqdm

    shown = {"total": 0, "done": 0}

    class Megabytes(tqdm):
        def __init__(self, *items: Any, **options: Any) -> None:
            super().__init__(*items, **options | {"file": io.StringIO(), "disable": False})

        def update(self, amount: float = 1) -> None:
            super().update(amount)
            total, done = int((self.total or 0) / 1e6), int(self.n / 1e6)
            if self.unit == "B" and total > shown["total"]:
                progress.begin(f"Downloading {name} (MB)", total)
                shown.update(total=total, done=0)
            if self.unit == "B" and done > shown["done"]:
                progress.advance(done - shown["done"])
                shown["done"] = done

    return snapshot_download(name, allow_patterns=["*.json", "*.safetensors"], tqdm_class=Megabytes)


def load_pretrained(name: str, device: str, progress: Progress = SILENT) -> Model:
    """`name` is a Hugging Face name or a folder. The model has no tables yet."""
    try:
        import transformers
    except ImportError as error:
        raise UserError(
            "Photo models need the 'photo' extra. In the project's folder, run "
            '`scripts/setup --all` or `pip install ".[photo]"`.'
        ) from error
    if Path(name).is_dir():
        name = str(Path(name).resolve())
        if not Path(name, "config.json").is_file():
            raise UserError(f"{name} is not a model: it has no config.json.")

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        folder = name if Path(name).is_dir() else _download(name, progress)
        module, report = transformers.AutoModelForImageClassification.from_pretrained(
            folder, use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
        processor = transformers.AutoImageProcessor.from_pretrained(folder, trust_remote_code=False)
    except Exception as error:  # the library lets errors of many types through
        cause = next(iter(str(error).strip().splitlines()), type(error).__name__)[:200]
        raise UserError(
            f"Cannot load the model '{name}' ({cause}). It must be an image classifier with "
            "safetensors weights. Check the name and the network, or download it elsewhere "
            "and name its folder."
        ) from error
    if any(not key.endswith("num_batches_tracked") for key in report["missing_keys"]):
        raise UserError(f"The model '{name}' lacks trained weights for its classifier.")

    mean, std = np.zeros(3), np.ones(3)
    if processor.do_normalize:
        mean, std = mean + processor.image_mean, std * processor.image_std
    unit = 255 * (processor.rescale_factor if processor.do_rescale else 1)
    height, width = _Processor(processor)(np.zeros((64, 64), np.uint8)).inputs.shape[1:3]
    network = WrappedNetwork(
        module, (mean / unit).tolist(), (std / unit).tolist(), (height, width), device
    )
    names = module.config.id2label
    labels = tuple(str(names[index]) for index in range(len(names)))
    return Model(labels, {"zero": network}, preparations={"auto": _Processor(processor)}, name=name)
