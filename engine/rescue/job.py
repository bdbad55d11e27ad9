"""The whole job: from a recording of a camera's noise to a tuned model and a verdict."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from engine.common.arrays import Images, Picture
from engine.common.errors import UserError
from engine.common.files import require_writable_folder
from engine.common.paths import WEIGHTS
from engine.common.progress import Progress
from engine.noise.injector import Noise
from engine.noise.kinds import KINDS, UNKNOWN
from engine.noise.recorded import recorded_kind
from engine.rescue.extraction import Extracted, extract
from engine.rescue.footage import Footage, pair_folders, read_footage, still_footage
from engine.rescue.saving import VERDICT, save_rescued
from engine.rescue.small_models import with_recorded_kind
from engine.rescue.verdict import Evidence, Verdict, judge
from engine.rescue.verdict_page import verdict_page
from engine.scenes.rules import with_source
from engine.scenes.scene import Scene, fresh_scene
from engine.sources.collection import sample_rows
from engine.storage.foreign_files import refuse_foreign_files
from engine.storage.loading import NotTuned, folder_of, load_model
from engine.storage.model_files import MANIFEST
from engine.storage.parts import fingerprint, part_path
from engine.storage.pretrained import load_pretrained
from engine.storage.tuned_folders import with_rivals
from engine.switching.model import Model
from engine.training.frozen.pictures import Pictures, folder_pictures
from engine.training.frozen.tuning import ESTIMATOR, Tuning, with_part

RECORDED = "recorded"
_JUDGED_DIGITS = 2000


@dataclass(frozen=True)
class Request:
    """What the user asks for."""

    # As `load_model` takes it, or a Hugging Face classifier that has no tables yet.
    model: str | None
    # A path, or frames of a still scene that are in memory.
    recording: Path | Sequence[Picture]
    # Clean pictures. A model that `train` made has its own.
    pictures: Path | None
    out: Path
    name: str = RECORDED
    tuning: Tuning = field(default_factory=Tuning)
    device: str = "cpu"


class Rescued(NamedTuple):
    """A finished job."""

    model: Model
    kind: str
    verdict: Verdict
    page: Path


def rescue(request: Request, progress: Progress) -> Rescued:
    """Does the job. Nothing in `request.out` changes until all is done."""
    name, out, tuning = request.name, request.out, request.tuning
    check_name(name)
    source, before = _starting_model(request, progress)
    folder = None if before.abilities.trainable else _clean_folder(request)
    if isinstance(request.recording, Path):
        footage = read_footage(before, request.recording, progress)
    else:
        footage = still_footage(before, request.recording, progress)
    noise = extract(footage, tuning.seed, progress)
    require_writable_folder(out)
    held_out = recorded_kind(name, noise.aside, noise.tuning.top)
    if folder is None:
        if request.pictures:
            progress.warn("This model is tuned on its own images, so those given are not used.")
        assert before.samples
        tuned = with_recorded_kind(_with_kind(before, name, noise), name, tuning, progress)
        test = before.samples("test")
        test = test[sample_rows(test.labels, _JUDGED_DIGITS)]
        evidence = Evidence(test.images, test.labels, held_out, noise.frames_aside, None)
    else:
        pictures = folder_pictures(before, folder, progress)
        tuned = with_camera(before, name, noise, pictures, tuning, progress)
        # Clean twins that were tuned on would flatter the pairs' score.
        pairs = _last_pairs(footage, noise.frames_aside) if request.pictures else None
        evidence = Evidence(pictures.aside, pictures.labels, held_out, noise.frames_aside, pairs)
    verdict = judge(tuned, before, evidence, noise.notes, tuning.seed, progress)
    progress.begin("Saving", 0)
    save_rescued(out, source, before, tuned, verdict_page(verdict))
    named = tuned.name if not tuned.abilities.trainable else out.resolve().name
    return Rescued(
        replace(tuned, location=str(out.resolve()), name=named), name, verdict, out / VERDICT
    )


def live_scene(rescued: Rescued, source: str | None) -> Scene:
    """The tuned model beside the untouched one: on the camera `source` with nothing added, or
    else on the model's own pictures in the recorded noise."""
    scene = replace(fresh_scene(rescued.model), sweep=False, baseline="zero")
    noise = Noise(rescued.kind, 0 if source else 1)
    return replace(with_source(scene, source) if source else scene, noise=(noise,))


def check_name(name: str) -> None:
    """Raises UserError unless a recorded kind can have this name, which is also its file's."""
    if name in (*KINDS, UNKNOWN):
        raise UserError(f"'{name}' is a built-in noise kind. Choose another name.")
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,39}", name):
        raise UserError("A noise's name has up to 40 small letters, digits and hyphens: my-cam.")


def with_camera(
    model: Model,
    name: str,
    noise: Extracted,
    pictures: Pictures,
    tuning: Tuning,
    progress: Progress,
) -> Model:
    """A frozen model whose `adaptive` and estimator have learned the noise, and keep the rest."""
    kinds = {*model.ranges, *tuning.kinds, name}
    model = _with_kind(model, name, noise)
    tuning = replace(tuning, kinds=tuple(kind for kind in model.kinds if kind in kinds))
    tuning.check(model)
    for part in ("adaptive", ESTIMATOR):
        model = with_part(model, part, pictures, tuning, progress, focus=name)
    return with_rivals(model)


def _with_kind(model: Model, name: str, noise: Extracted) -> Model:
    kind = recorded_kind(name, noise.tuning, noise.tuning.top)
    return replace(model, own_kinds={**model.own_kinds, name: kind})


def _starting_model(request: Request, progress: Progress) -> tuple[Path | None, Model]:
    """The model to go on from, and its folder. If `out` holds the same network, that is the one,
    so that nothing that was tuned there is lost."""
    out = request.out
    if out.resolve().is_relative_to(WEIGHTS):
        raise UserError(f"{out} holds the shipped models. Choose a folder of your own.")
    refuse_foreign_files(out)
    progress.begin("Loading the model", 0)
    try:
        source, model = (
            folder_of(request.model),
            load_model(request.model, request.device, progress),
        )
    except NotTuned:
        source, model = None, load_pretrained(str(request.model), request.device, progress)
    if not part_path(out, MANIFEST).exists():
        if (out / VERDICT).exists():
            raise UserError(f"{out / VERDICT} is in the way. Move it, or choose another folder.")
        return source, model
    if source and source.resolve() == out.resolve():
        return out, model
    there = load_model(str(out), request.device, progress)
    if fingerprint(there.sets["zero"].tensors) != fingerprint(model.sets["zero"].tensors):
        raise UserError(f"{out} holds another model. Choose another folder.")
    return out, there


def _clean_folder(request: Request) -> Path:
    twins = isinstance(request.recording, Path) and pair_folders(request.recording)
    if folder := request.pictures or (twins and twins[0]):
        return folder
    raise UserError(
        "Tuning a photo model needs a folder of clean pictures, like those that the camera will "
        "see; in a command, with --data. They need no labels."
    )


def _last_pairs(footage: Footage, count: int) -> tuple[Images, Images] | None:
    return None if footage.clean is None else (footage.clean[-count:], footage.noisy[-count:])
