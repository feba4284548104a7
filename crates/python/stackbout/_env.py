"""The Gymnasium environment."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from stackbout._encoder import Encoder
from stackbout._matches import Matches, as_actions, checked_seed, game_seed, one_info
from stackbout._native import Position, State
from stackbout._render import RENDER_FPS, RENDER_MODES
from stackbout._types import (
    Array,
    BotLike,
    Info,
    Observation,
    PathLike,
    RewardLike,
    RulesLike,
    Words,
)


class Env(gymnasium.Env[Observation, int | np.integer[Any]]):
    """One agent, alone or against one to seven bots. A step is one placement.

    Further keywords are rules, such as `height=10`.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        rules: RulesLike | None = None,
        *,
        opponent: BotLike | Sequence[BotLike] | None = None,
        observation: Words = "board",
        features: Words = "dt",
        reward: RewardLike | None = None,
        illegal: str = "forfeit",
        render_mode: str | None = None,
        **settings: object,
    ) -> None:
        self._matches = Matches(
            ["agent"],
            opponent,
            rules,
            settings,
            observation=observation,
            features=features,
            reward=reward,
            illegal=illegal,
            render_mode=render_mode,
        )
        self.encoder: Encoder = self._matches.encoder
        self.observation_space = self.encoder.observation_space()  # type: ignore[assignment]
        self.action_space = self.encoder.action_space()
        self.render_mode = render_mode

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """A seed begins the games of `stackbout solo --seed`, and each later reset takes the next.

        `options={"game_seed": S}` plays the game of `--game-seed`.
        """
        seed = checked_seed(seed)
        super().reset(seed=seed)
        observation, _, _, _, info = self._unpack(
            self._matches.native.reset([seed], game_seed(options), None)
        )
        return observation, info

    def step(self, action: int | np.integer[Any]) -> tuple[Observation, float, bool, bool, Info]:
        return self._unpack(self._matches.native.step(as_actions(action, ()), False))

    def _unpack(self, stepped: tuple[Any, ...]) -> tuple[Observation, float, bool, bool, Info]:
        observations, masks, rewards, terminated, truncated, counts = stepped
        if self.render_mode == "human":
            self.render()
        observation = {key: rows[0] for key, rows in observations.items()}
        info = one_info(masks, counts, 0)
        return observation, rewards.item(), terminated.item(), truncated.item(), info

    def action_masks(self) -> Array:
        """The mask as booleans, where sb3-contrib looks for it."""
        return self._matches.native.masks()[0]  # type: ignore[no-any-return]

    def position(self) -> Position:
        """What a bot would be shown now."""
        return self._matches.native.position(0, 0)

    def get_state(self) -> State:
        """A copy of the episode, with the pieces and garbage that are still to come."""
        return self._matches.states()[0]

    def set_state(self, state: State) -> tuple[Observation, Info]:
        """Goes on from a state of this environment, or of one with its rules and seats."""
        observation, _, _, _, info = self._unpack(self._matches.native.restore([state]))
        return observation, info

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Writes the episode so far as a recording."""
        self._matches.native.save(0, path, overwrite)

    def render(self) -> Any:  # noqa: ANN401
        return self._matches.render(0)

    def close(self) -> None:
        self._matches.native.close()
