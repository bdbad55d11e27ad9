"""A talk: scenes in order, each with its caption."""

from dataclasses import dataclass, replace
from pathlib import Path

from engine.scenes.scene import Scene


@dataclass(frozen=True)
class Talk:
    """Scenes, and which of them is on show. Every change gives a new talk."""

    scenes: tuple[Scene, ...] = ()
    # None before the talk has begun.
    at: int | None = None

    @property
    def scene(self) -> Scene | None:
        """The scene that is on show."""
        return None if self.at is None else self.scenes[self.at]

    def stepped(self, direction: int) -> Talk:
        """At the next scene or the one before. It stops at either end."""
        at = 0 if self.at is None else min(max(self.at + direction, 0), len(self.scenes) - 1)
        return replace(self, at=at)

    def with_added(self, scene: Scene) -> Talk:
        """At a new scene, which follows the one that was on show."""
        at = len(self.scenes) if self.at is None else self.at + 1
        return Talk((*self.scenes[:at], scene, *self.scenes[at:]), at)

    def with_replaced(self, scene: Scene) -> Talk:
        """With `scene` in place of the one on show."""
        scenes = (scene if index == self.at else old for index, old in enumerate(self.scenes))
        return replace(self, scenes=tuple(scenes))

    def with_moved(self, source: int, target: int) -> Talk:
        """With one scene at another place. The same scene stays on show."""
        order = list(range(len(self.scenes)))
        order.insert(max(target, 0), order.pop(source))
        at = None if self.at is None else order.index(self.at)
        return Talk(tuple(self.scenes[index] for index in order), at)

    def without_current(self) -> Talk:
        """Without the scene on show, and at its neighbour."""
        scenes = tuple(scene for index, scene in enumerate(self.scenes) if index != self.at)
        return Talk(scenes, min(self.at or 0, len(scenes) - 1) if scenes else None)


def summary_of(scene: Scene) -> str:
    """A scene's source, noise and method, in a few words."""
    if scene.tab in ("figures", "study"):
        return f"the {scene.tab.title()} tab"
    first, *rest = scene.noise
    noise = [f"{first.kind} sweep" if scene.sweep else str(first), *map(str, rest)]
    method = scene.method.name if scene.method else ""
    parts = [Path(scene.source).name, " + ".join(noise), method]
    return ", ".join(filter(None, ["Thresholds tab" * (scene.tab == "thresholds"), *parts]))
