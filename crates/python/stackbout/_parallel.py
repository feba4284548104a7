"""The PettingZoo environment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pettingzoo
from gymnasium import spaces

from stackbout._encoder import Encoder
from stackbout._matches import Matches, as_actions, checked_seed, game_seed, one_info
from stackbout._native import Position, State
from stackbout._render import RENDER_FPS, RENDER_MODES
from stackbout._types import Info, Observation, PathLike, RewardLike, RulesLike, Words

Observations = dict[str, Observation]
Infos = dict[str, Info]
Stepped = tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]


class ParallelEnv(pettingzoo.ParallelEnv[str, Any, Any]):
    """A match of two to eight agents, `player_0` and so on. In a step each places one piece.

    Further keywords are rules, such as `max_pieces=500`.
    """

    metadata = {  # noqa: RUF012
        "name": "stackbout_v0",
        "is_parallelizable": True,
        "render_modes": RENDER_MODES,
        "render_fps": RENDER_FPS,
    }

    def __init__(
        self,
        players: int = 2,
        rules: RulesLike | None = None,
        *,
        observation: Words = "board",
        features: Words = "dt",
        reward: RewardLike | None = None,
        illegal: str = "forfeit",
        render_mode: str | None = None,
        **settings: object,
    ) -> None:
        if not isinstance(players, int | np.integer):
            raise TypeError(f"`players` is an integer, not {type(players).__name__}")
        if not 2 <= players <= 8:
            raise ValueError(f"`players` is from 2 to 8, not {players}")
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self.agents = []
        self._matches = Matches(
            list(self.possible_agents),
            None,
            rules,
            settings,
            observation=observation,
            features=features,
            reward=reward,
            illegal=illegal,
            render_mode=render_mode,
        )
        self.encoder: Encoder = self._matches.encoder
        self.render_mode = render_mode
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.observation_spaces = {agent: self.encoder.observation_space() for agent in self._seats}
        self.action_spaces = {agent: self.encoder.action_space() for agent in self._seats}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        stepped = self._matches.native.reset([checked_seed(seed)], game_seed(options), None)
        observations, _, _, _, infos = self._unpack(stepped, self.possible_agents)
        return observations, infos

    def step(self, actions: Mapping[str, int]) -> Stepped:
        """Takes an action for each of `agents`. Those of agents that are out are ignored."""
        if not isinstance(actions, Mapping):
            raise TypeError(f"`actions` is a dict by agent, not {type(actions).__name__}")
        if unknown := [agent for agent in actions if agent not in self._seats]:
            raise ValueError(f"there is no agent {unknown[0]!r}")
        chosen = np.zeros(len(self._seats), np.int64)
        for agent in self.agents:
            if agent not in actions:
                raise ValueError(f"there is no action for {agent}")
            chosen[self._seats[agent]] = as_actions(actions[agent], ())[0]
        return self._unpack(self._matches.native.step(chosen, False), self.agents)

    def _unpack(self, stepped: tuple[Any, ...], agents: list[str]) -> Stepped:
        arrays, masks, rewards, terminated, truncated, counts = stepped
        seats = [(agent, self._seats[agent]) for agent in agents]
        self.agents = [agent for agent, seat in seats if not (terminated[seat] or truncated[seat])]
        if self.render_mode == "human":
            self.render()
        return (
            {agent: {key: rows[seat] for key, rows in arrays.items()} for agent, seat in seats},
            {agent: rewards.item(seat) for agent, seat in seats},
            {agent: terminated.item(seat) for agent, seat in seats},
            {agent: truncated.item(seat) for agent, seat in seats},
            {agent: one_info(masks, counts, seat) for agent, seat in seats},
        )

    def position(self, agent: str) -> Position:
        """What a bot would be shown now in this agent's seat."""
        return self._matches.native.position(0, self._seats[agent])

    def get_state(self) -> State:
        """A copy of the match, with the pieces and garbage that are still to come."""
        return self._matches.states()[0]

    def set_state(self, state: State) -> tuple[Observations, Infos]:
        """Goes on from a state with the same rules and seats."""
        stepped = self._matches.native.restore([state])
        observations, _, _, _, infos = self._unpack(stepped, self.possible_agents)
        return {it: observations[it] for it in self.agents}, {it: infos[it] for it in self.agents}

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Writes the match so far as a recording."""
        self._matches.native.save(0, path, overwrite)

    def render(self) -> Any:  # noqa: ANN401
        return self._matches.render(0)

    def close(self) -> None:
        self._matches.native.close()


parallel_env = ParallelEnv
"""PettingZoo's name for what makes one."""
