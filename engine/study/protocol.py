"""The versions of a data set, and the descriptors of one picture in all of them.

Worker processes import this, so it stays clear of torch.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from engine.common.arrays import Floats, Picture
from engine.common.errors import UserError
from engine.networks.filters import SMALL_SIDE, Filters
from engine.noise.injector import Noise, check_noise, corrupt, seeded
from engine.preparation.frames import in_colour
from engine.sources.pictures import grey, resized
from engine.study.descriptors import ORIENTATIONS, hog, lbp, ssim
from engine.study.non_local_means import non_local_means

PAPER_LEVELS = {
    "gaussian": tuple(level / 255 for level in (10, 20, 30, 40, 50)),
    "poisson": tuple(peak**-0.5 for peak in (100, 10**1.5, 10, 10**0.5, 1)),
    "salt-pepper": (0.1, 0.2, 0.3, 0.4, 0.5),
}
RESTORERS = {"gaussian": "nlm", "poisson": "nlm", "salt-pepper": "median"}
DESCRIPTORS = ("lbp", "hog")
QUALITY = "quality"  # PSNR and SSIM, kept beside the descriptors
MIN_SIDE = 8
MAX_LEVELS = 10
# In one version of the whole set. The SVM needs about 25 bytes for each.
MAX_HOG_VALUES = 60_000_000


class Version(NamedTuple):
    """One version of the images: clean, noisy, or noisy and then restored."""

    noise: Noise | None = None
    restorer: str | None = None

    def __str__(self) -> str:
        if self.noise is None:
            return "clean"
        return f"{self.noise.kind}-{self.noise.level:.3g}" + (
            f"+{self.restorer}" if self.restorer else ""
        )


def versions_for(levels: Mapping[str, Sequence[float]]) -> tuple[Version, ...]:
    """Clean, then the noisy ones, then those restored. `levels` overrides the paper's by kind."""
    if unknown := set(levels) - set(PAPER_LEVELS):
        raise UserError(
            f"The study has no noise kind '{unknown.pop()}'. It has: {', '.join(PAPER_LEVELS)}."
        )
    chosen = {kind: sorted(set(values)) for kind, values in {**PAPER_LEVELS, **levels}.items()}
    noises = [Noise(kind, level) for kind, values in chosen.items() for level in values]
    check_noise(noises)
    noisy = [Version(noise) for noise in noises]
    if max(map(len, chosen.values())) > MAX_LEVELS or len(set(map(str, noisy))) < len(noisy):
        raise UserError(
            f"A kind takes up to {MAX_LEVELS} levels, which differ in their first three digits."
        )
    return Version(), *noisy, *(Version(noise, RESTORERS[noise.kind]) for noise in noises)


@dataclass(frozen=True)
class Protocol:
    """All that decides the descriptors of a picture."""

    versions: tuple[Version, ...]
    seed: int
    # HOG sees every picture at the set's smallest short side and smallest long side.
    short_side: int
    long_side: int
    cell: int
    filters: Filters

    @classmethod
    def fitting(
        cls, sizes: Sequence[Sequence[int]], versions: tuple[Version, ...], seed: int
    ) -> Protocol:
        """The protocol for pictures of these sizes."""
        sides = np.sort(sizes, axis=1)
        short, long = sides.min(0).tolist()
        cell = 16 if short >= SMALL_SIDE else short // 4
        while (
            len(sides) * (short // cell) * (long // cell) * ORIENTATIONS > MAX_HOG_VALUES
            and 2 * cell <= short
        ):
            cell *= 2
        return cls(
            versions, seed, short, long, cell, Filters.for_side(float(np.median(sides[:, 0])))
        )

    def pictures(
        self, picture: Picture, key: str, versions: Sequence[Version]
    ) -> Iterator[Picture]:
        """The picture in each version. Its noise follows from its content, not from its turn."""
        # The same picture must fare the same whether it was saved as grey or as colour.
        is_grey = picture.ndim == 2 or bool((picture == picture[..., :1]).all())
        picture = grey(picture) if is_grey else in_colour(picture)
        noisy: dict[Noise | None, Picture] = {None: picture}
        for noise, restorer in versions:
            if noise and noise not in noisy:
                noisy[noise] = corrupt(
                    picture[None], *noise, seeded(self.seed, f"{key} {noise!r}")
                )[0]
            yield self._restored(noisy[noise], restorer) if restorer else noisy[noise]

    def describe(
        self, picture: Picture, key: str, keep_pictures: bool
    ) -> tuple[dict[str, Floats], list[Picture]]:
        """For each descriptor, one row for each version."""
        pictures = list(self.pictures(picture, key, self.versions))
        planes = [grey(version) for version in pictures]
        rows = {
            "lbp": [lbp(plane) for plane in planes],
            "hog": [self._hog(plane) for plane in planes],
            QUALITY: [self._quality(planes[0], plane) for plane in planes],
        }
        return {
            name: np.array(values, np.float32) for name, values in rows.items()
        }, pictures * keep_pictures

    def _restored(self, picture: Picture, restorer: str) -> Picture:
        filters = self.filters
        if restorer == "median":
            return filters.median(picture)
        if min(picture.shape[:2]) < SMALL_SIDE:  # too few pixels to pay for many calls
            return filters.nlm(picture)
        return non_local_means(picture, filters.strength, filters.patch, filters.search)

    def _hog(self, plane: Picture) -> Floats:
        wide = plane.shape[1] >= plane.shape[0]
        sides = (self.long_side, self.short_side)[:: 1 if wide else -1]
        return hog(resized(plane, *sides), self.cell)

    @staticmethod
    def _quality(clean: Picture, plane: Picture) -> Floats:
        if np.array_equal(clean, plane):
            return np.array([np.nan, 1])  # PSNR is infinite
        return np.array([cv2.PSNR(clean, plane), ssim(clean, plane)])
