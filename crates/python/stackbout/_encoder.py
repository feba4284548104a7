"""Observations and actions, with their spaces."""

import math

import numpy as np
from gymnasium import spaces

from stackbout import _native
from stackbout._native import Placement, Position, Rules
from stackbout._types import Array, Observation, RulesLike, Words

# Gymnasium asks for finite bounds. No count or feature comes near this one.
_LARGE = 2.0**24


class Encoder:
    """Turns a position into an observation and a mask, and an action into a placement.

    Each environment has one as `encoder`. `opponents` is the number of other boards shown.
    """

    def __init__(
        self,
        rules: RulesLike | None = None,
        *,
        observation: Words = "board",
        features: Words = "dt",
        opponents: int = 0,
        **settings: object,
    ) -> None:
        self._native = _native.Encoder(Rules(rules, **settings), observation, features, opponents)

    @property
    def rules(self) -> Rules:
        return self._native.rules

    @property
    def feature_names(self) -> list[str]:
        """The columns of `observation["features"]`."""
        return self._native.feature_names

    @property
    def action_shape(self) -> tuple[int, int, int, int]:
        """An action is a flat index into an array of hold, depth, rotation and column."""
        return self._native.action_shape

    def action_space(self) -> "spaces.Discrete[np.int64]":
        return spaces.Discrete(math.prod(self.action_shape))

    def observation_space(self) -> spaces.Dict:
        def box(key: str, shape: list[int]) -> spaces.Box:
            if key in ("context", "features"):
                return spaces.Box(0.0, _LARGE, shape, np.float32)
            return spaces.Box(0, {"cells": 63, "spins": 2}.get(key, 1), shape, np.uint8)

        return spaces.Dict({key: box(key, shape) for key, shape in self._native.shapes})

    def observe(self, position: Position) -> tuple[Observation, Array]:
        """The observation and the action mask."""
        return self._native.observe(position)

    def placements(self, position: Position) -> dict[int, Placement]:
        """The legal actions, each with its placement."""
        return dict(self._native.actions(position))

    def action(self, position: Position, placement: Placement) -> int:
        """The action with a legal placement's cells and hold."""
        return self._native.action(position, placement)
