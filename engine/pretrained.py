"""Frozen classifiers from Hugging Face, with their own preprocessing and labels."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from engine.arrays import Picture
from engine.errors import UserError
from engine.model import Model
from engine.preparation import Prepared, in_colour
from engine.wrapped import WrappedNetwork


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


def load_pretrained(name: str, device: str) -> Model:
    """`name` is a Hugging Face name or a folder. The model has no tables yet."""
    # Otherwise a model without safetensors would be sent to a web service for conversion.
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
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
    try:
        module, report = transformers.AutoModelForImageClassification.from_pretrained(
            name, use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
        processor = transformers.AutoImageProcessor.from_pretrained(name, trust_remote_code=False)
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
    network = WrappedNetwork(module, (mean / unit).tolist(), (std / unit).tolist(), device)
    names = module.config.id2label
    labels = tuple(str(names[index]) for index in range(len(names)))
    return Model(labels, {"zero": network}, preparations={"auto": _Processor(processor)}, name=name)
