"""Gymnasium's vector environment, stepped in Rust."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from stackbout._encoder import Encoder
from stackbout._matches import Matches, as_actions, batch_info, checked_seed, game_seed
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


class VectorEnv(gymnasium.vector.VectorEnv[Observation, Array, Array]):
    """`num_envs` copies of `Env`. The results do not depend on `threads`."""

    def __init__(
        self,
        num_envs: int = 1,
        rules: RulesLike | None = None,
        *,
        opponent: BotLike | Sequence[BotLike] | None = None,
        observation: Words = "board",
        features: Words = "dt",
        reward: RewardLike | None = None,
        illegal: str = "forfeit",
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int | None = None,
        **settings: object,
    ) -> None:
        self._autoreset = AutoresetMode(autoreset_mode)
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
            max_episode_steps=max_episode_steps,
            num_envs=num_envs,
            threads=threads,
        )
        self.encoder: Encoder = self._matches.encoder
        self.threads: int = self._matches.native.threads
        self.num_envs = num_envs
        self.render_mode = render_mode
        self.metadata = {
            "render_modes": RENDER_MODES,
            "render_fps": RENDER_FPS,
            "autoreset_mode": self._autoreset,
        }
        self.single_observation_space = self.encoder.observation_space()
        self.single_action_space = self.encoder.action_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, Info]:
        """Environment `i` gets `seed + i`. `options["reset_mask"]` chooses those to reset."""
        if isinstance(seed, Sequence | np.ndarray):
            seeds = [checked_seed(each) for each in seed]
        elif (first := checked_seed(seed)) is not None:
            super().reset(seed=first)
            seeds = [(first + index) % 2**64 for index in range(self.num_envs)]
        else:
            seeds = None
        chosen = options.get("reset_mask") if options else None
        if chosen is not None:
            chosen = np.asarray(chosen)
            if chosen.dtype != np.bool_ or chosen.shape != (self.num_envs,):
                raise ValueError(f"`reset_mask` needs {self.num_envs} booleans")
        return self._observed(self._matches.native.reset(seeds, game_seed(options), chosen))

    def step(self, actions: Array) -> tuple[Observation, Array, Array, Array, Info]:
        native, resets = self._matches.native, self._autoreset == AutoresetMode.NEXT_STEP
        stepped = native.step(as_actions(actions, (self.num_envs,)), resets)
        observations, info = self._observed(stepped)
        _, masks, rewards, terminated, truncated, counts = stepped
        if self._autoreset == AutoresetMode.SAME_STEP and (ended := terminated | truncated).any():
            final = np.full(self.num_envs, None, dtype=object)
            for index in np.flatnonzero(ended):
                final[index] = {key: rows[index].copy() for key, rows in observations.items()}
            observations, info = self._observed(native.reset(None, None, ended))
            finals = {"final_obs": final, "final_info": _marked(batch_info(masks, counts), ended)}
            info |= _marked(finals, ended)
        return observations, rewards, terminated, truncated, info

    def _observed(self, stepped: tuple[Any, ...]) -> tuple[Observation, Info]:
        observations, masks, *_, counts = stepped
        if self.render_mode == "human":
            self._matches.render(0)
        return observations, _marked(batch_info(masks, counts), np.ones(self.num_envs, np.bool_))

    def action_masks(self) -> Array:
        """The masks as booleans."""
        return self._matches.native.masks()

    def position(self, index: int) -> Position:
        """What a bot would be shown now in one environment."""
        return self._matches.native.position(range(self.num_envs)[index], 0)

    def get_state(self) -> list[State]:
        return self._matches.states()

    def set_state(self, states: Sequence[State]) -> tuple[Observation, Info]:
        """Takes one for each environment. They may be from an `Env`, and may repeat."""
        return self._observed(self._matches.native.restore(states))

    def save(self, index: int, path: PathLike, *, overwrite: bool = False) -> None:
        """Writes one environment's episode so far as a recording."""
        self._matches.native.save(range(self.num_envs)[index], path, overwrite)

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode in (None, "human"):
            self._matches.render(0)
            return None
        return tuple(self._matches.render(index) for index in range(self.num_envs))

    def close_extras(self, **kwargs: object) -> None:
        # Gymnasium 1.1 also closes one whose `__init__` has raised.
        if hasattr(self, "_matches"):
            self._matches.native.close()


def _marked(info: Info, present: Array) -> Info:
    """Gymnasium's `_key` says which environments have `key`."""
    return info | {"_" + key: present.copy() for key in info}
