"""What the three kinds of environment share."""

import os
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from stackbout import _native
from stackbout._encoder import Encoder
from stackbout._native import Bot, State
from stackbout._render import RENDER_MODES, render
from stackbout._types import (
    Array,
    BotLike,
    Info,
    RewardLike,
    RulesLike,
    Words,
    as_bot,
    rules_for,
)

# The first columns of the counts that a step returns. The last says whether it was illegal.
_COUNTS = ("pieces", "lines", "score", "attack", "place")

# A thread pays once it has about a tenth of a millisecond's work.
_BOARDS_FOR_A_THREAD = 512
_HEAVY_FOR_A_THREAD = 32


class Matches:
    """A batch of environments in Rust, which can be copied and pickled."""

    def __init__(
        self,
        agents: list[str],
        opponent: BotLike | Sequence[BotLike] | None,
        rules: RulesLike | None,
        settings: Mapping[str, object],
        *,
        observation: Words,
        features: Words,
        reward: RewardLike | None,
        illegal: str,
        render_mode: str | None,
        max_episode_steps: int | None = None,
        num_envs: int = 1,
        threads: int | None = 1,
    ) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f"`render_mode` is one of {RENDER_MODES}, not {render_mode!r}")
        if isinstance(opponent, Sequence) and not isinstance(opponent, str):
            bots = [as_bot(bot) for bot in opponent]
        else:
            bots = [] if opponent is None else [as_bot(opponent)]
        others = len(agents) + len(bots) - 1
        if others > 7:
            raise ValueError(f"a match has at most 8 players, not {others + 1}")
        self.encoder = Encoder(
            rules_for(bots, rules, settings),
            observation=observation,
            features=features,
            opponents=others,
        )
        if reward is None:
            reward = "win" if others else "lines"
        if not isinstance(reward, str | Mapping):
            raise TypeError(f"`reward` is a name or a dict of weights, not {type(reward).__name__}")
        weights = [(reward, 1.0)] if isinstance(reward, str) else list(reward.items())
        if threads is None:
            each = _HEAVY_FOR_A_THREAD if bots or observation != "board" else _BOARDS_FOR_A_THREAD
            threads = max(1, min(_cores(), num_envs // each))
            # A function holds the GIL, and may rely on its thread's state.
            threads = threads if all(isinstance(bot, Bot) for bot in bots) else 1
        self.render_mode = render_mode
        self._arguments = (agents, bots, weights, illegal, max_episode_steps, num_envs, threads)
        self.native = _native.Environments(self.encoder._native, *self._arguments)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "native": self.native.states()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.native = _native.Environments(self.encoder._native, *self._arguments)
        if state["native"] is not None:
            self.native.restore(state["native"])

    def states(self) -> list[State]:
        states = self.native.states()
        if states is None:
            raise RuntimeError("no episode is running; call reset()")
        return states

    def render(self, index: int) -> str | Array | None:
        if self.render_mode is None:
            return None
        boards = self.native.coloured_rows(index)
        positions = [self.native.position(index, seat) for seat in range(len(boards))]
        return render(self.render_mode, self.native.names, boards, positions)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def one_info(masks: Array, counts: Array, row: int) -> Info:
    *numbers, illegal = counts[row].tolist()
    info: Info = dict(zip(_COUNTS, numbers, strict=True))
    info["illegal"], info["action_mask"] = bool(illegal), masks[row]
    return info


def batch_info(masks: Array, counts: Array) -> Info:
    info: Info = dict(zip(_COUNTS, counts.T, strict=False))
    info["illegal"], info["action_mask"] = counts[:, -1] != 0, masks
    return info


def checked_seed(seed: object) -> int | None:
    if seed is None:
        return None
    if not isinstance(seed, Integral):
        raise TypeError(f"a seed is an integer, not {type(seed).__name__}")
    if not 0 <= int(seed) < 2**64:
        raise ValueError(f"a seed is from 0 to 2**64 - 1, not {seed}")
    return int(seed)


def game_seed(options: Mapping[str, Any] | None) -> int | None:
    return checked_seed(options.get("game_seed")) if options else None


def as_actions(actions: object, shape: tuple[int, ...]) -> Array:
    """A flat array of 64-bit integers."""
    array = np.asarray(actions)
    if array.dtype.kind not in "iu":
        kind = type(actions).__name__ if array.dtype == object else array.dtype
        raise TypeError(f"an action is an integer, not {kind}")
    if array.shape != shape:
        raise ValueError(f"the actions have the shape {array.shape}, and need {shape}")
    return array.astype(np.int64, copy=False).reshape(-1)
