"""Frozen classifiers from Hugging Face, with their own preprocessing and labels."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from engine.common.errors import UserError
from engine.common.progress import SILENT, Progress
from engine.networks.wrapped import WrappedNetwork
from engine.preparation.processor import Processor
from engine.switching.model import Model

_FILES = ["*.json", "*.safetensors"]
_LONGEST_WAIT = 3600  # seconds


def _download(name: str, revision: str | None, progress: Progress) -> str:
    """The model's folder in the user's cache. Only settings and safetensors are fetched."""
    from huggingface_hub import constants, snapshot_download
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

    fetch = partial(snapshot_download, name, revision=revision, allow_patterns=_FILES)
    # The cache is asked first, or a stalled network would hold up a model that is already here.
    with suppress(OSError):
        cached = Path(fetch(local_files_only=True))
        if all(any(cached.glob(needed)) for needed in ("config.json", "*processor*", _FILES[1])):
            return str(cached)
    # The user's setting may stand for "never give up", and that overflows in httpcore2 2.19.
    patience = constants.HF_HUB_ETAG_TIMEOUT
    constants.HF_HUB_ETAG_TIMEOUT = min(patience, _LONGEST_WAIT)
    try:
        return str(fetch(tqdm_class=Megabytes))
    finally:
        constants.HF_HUB_ETAG_TIMEOUT = patience


@contextmanager
def _quiet(logging: Any) -> Iterator[None]:
    """Silences transformers for a while, and then leaves it as the host program had it."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def load_pretrained(
    name: str, device: str, progress: Progress = SILENT, revision: str | None = None
) -> Model:
    """The classifier with this Hugging Face name or in this folder, with nothing tuned yet."""
    import transformers  # it takes seconds to load, and digits never need it

    if Path(name).is_dir():
        name = str(Path(name).resolve())
        if not Path(name, "config.json").is_file():
            raise UserError(f"{name} is not a model: it has no config.json.")
    elif Path(name).is_absolute():
        raise UserError(f"The network's folder {name} is gone. Put it back, or beside its tables.")
    try:
        folder = name if Path(name).is_dir() else _download(name, revision, progress)
        with _quiet(transformers.logging):
            module, report = transformers.AutoModelForImageClassification.from_pretrained(
                folder, use_safetensors=True, trust_remote_code=False, output_loading_info=True
            )
            own = transformers.AutoImageProcessor.from_pretrained(folder, trust_remote_code=False)
            processor = Processor(own, colour=getattr(module.config, "num_channels", 3) != 1)
    except UserError:
        raise
    except Exception as error:  # the library lets errors of many types through
        cause = next(iter(str(error).strip().splitlines()), type(error).__name__)[:200]
        raise UserError(
            f"Cannot load the model '{name}' ({cause}). It must be an image classifier with "
            "safetensors weights. Check the name and the network, or download it elsewhere "
            "and name its folder."
        ) from error
    if any(not key.endswith("num_batches_tracked") for key in report["missing_keys"]):
        raise UserError(f"The model '{name}' lacks trained weights for its classifier.")
    network = WrappedNetwork(module, processor.mean, processor.std, processor.size, device)
    if getattr(module.config, "problem_type", None) == "multi_label_classification":
        network.form = network.form._replace(separate=True)
    names = module.config.id2label
    labels = [str(names[index]) for index in range(len(names))]
    return Model(
        (*([f"not {labels[0]}"] if len(labels) == 1 else []), *labels),
        {"zero": network},
        preparations={"auto": processor},
        name=name,
        revision=None if folder == name else Path(folder).name,
    )
