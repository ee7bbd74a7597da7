"""HardTree's picture: the tree, the path taken, and the one leaf that pays."""

from typing import Any

import numpy as np

from ...core.arrays import Floats
from ..rendering.canvas import (
    GOLD,
    GREEN,
    INK,
    MUTED,
    ORANGE,
    WHITE,
    Frame,
    Painter,
    disc,
    path,
    pygame,
    text,
)

_TREE = pygame.Rect(24, 68, 672, 290)
# Deeper levels have more nodes than the picture has pixels.
_DEEPEST_DRAWN = 10
_BRANCH, _THICKET = (160, 172, 190), (205, 212, 223)


class TreePainter(Painter):
    """With values, the one path on which V* is 1 is green. Everywhere else V* is 0."""

    def paint_background(self, surface: pygame.Surface) -> None:
        horizon = self.model.horizon
        for depth in range(1, min(horizon, _DEEPEST_DRAWN) + 1):
            nodes = np.arange(2**depth)
            parents, children = self._places(depth - 1, nodes // 2), self._places(depth, nodes)
            for parent, child in zip(parents.tolist(), children.tolist(), strict=True):
                pygame.draw.aaline(surface, _BRANCH if depth < 8 else _THICKET, parent, child)
        if horizon > _DEEPEST_DRAWN:
            top = self._places(_DEEPEST_DRAWN, 0)[0, 1]
            surface.fill(_THICKET, (_TREE.left, top, _TREE.width, _TREE.bottom - top))
        leaf = self._places(horizon, self.model.leaf)[0]
        disc(surface, INK, leaf, 11)
        disc(surface, GOLD, leaf, 10)
        facts = (
            f"1 of {2**horizon:,} leaves pays. {self.model.phi.shape[-1]} features fit every "
            f"policy's Q to within {self.model.fit_error:.2f}."
        )
        text(surface, facts, (_TREE.centerx, _TREE.bottom + 27), 19, MUTED)

    def paint(self, surface: pygame.Surface, frame: Frame) -> None:
        if frame.show_values:
            path(surface, GREEN, self._path(self.model.leaf, self.model.horizon), 6)
            text(surface, "V* = 1", (_TREE.left, _TREE.top), 20, GREEN, "midleft")
            text(surface, "V* = 0", (_TREE.left, _TREE.top + 20), 20, MUTED, "midleft")
        node = 2 * frame.states[-2, 0] + frame.actions[-1, 0] if frame.step else 0
        trail = self._path(node, frame.step)
        path(surface, ORANGE, trail, 3)
        disc(surface, WHITE, trail[-1], 8)
        disc(surface, ORANGE, trail[-1], 6)

    def _path(self, node: int, depth: int) -> Floats:
        depths = np.arange(depth + 1)
        return self._places(depths, node >> depths[::-1])

    def _places(self, depth: Any, node: Any) -> Floats:
        across = _TREE.left + _TREE.width * (node + 0.5) / 2**depth
        down = _TREE.top + _TREE.height * depth / self.model.horizon
        return np.column_stack(np.broadcast_arrays(across, down))
