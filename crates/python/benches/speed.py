"""Placements a second, beside envpool and tetris-gymnasium, which must be installed.

Every environment gets random legal actions. Only `step` and `reset` are timed, with the CPU time of
all threads, and a step that only resets is not counted.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import envpool
import gymnasium
import numpy as np
import tetris_gymnasium.envs  # noqa: F401
from numpy.typing import NDArray
from tetris_gymnasium.wrappers.grouped import GroupedActionsObservations

import stackbout  # noqa: F401

RANDOM = np.random.default_rng(0)
Array = NDArray[Any]


class Clock:
    def __init__(self) -> None:
        self.cpu = self.wall = 0.0
        self.placements = 0

    def time(self, call: Callable[..., Any], *arguments: object) -> Any:  # noqa: ANN401
        cpu, wall = time.process_time(), time.perf_counter()
        result = call(*arguments)
        self.wall += time.perf_counter() - wall
        self.cpu += time.process_time() - cpu
        return result


def pick(masks: Array) -> Array:
    actions: Array = (RANDOM.random(masks.shape, np.float32) * masks).argmax(-1)
    return actions


def plain(make: Callable[[], gymnasium.Env[Any, Any]], seconds: float) -> Clock:
    env, clock = make(), Clock()
    _, info = env.reset(seed=0)
    while clock.cpu < seconds:
        _, _, terminated, truncated, info = clock.time(env.step, int(pick(info["action_mask"])))
        clock.placements += 1
        if terminated or truncated:
            _, info = clock.time(env.reset)
    return clock


def vector(seconds: float, name: str = "Solo", count: int = 256, **options: Any) -> Clock:  # noqa: ANN401
    envs = gymnasium.make_vec(f"stackbout/{name}-v0", count, **{"threads": 1, **options})
    (_, info), clock, ended = envs.reset(seed=0), Clock(), 0
    while clock.cpu < seconds:
        _, _, terminated, truncated, info = clock.time(envs.step, pick(info["action_mask"]))
        clock.placements += count - ended
        ended = int((terminated | truncated).sum())
    return clock


def pool(seconds: float, count: int = 256) -> Clock:
    envs = envpool.make("Tetris-v0", env_type="gymnasium", num_envs=count, num_threads=1)
    (observation, _), clock, ended = envs.reset(), Clock(), 0
    while clock.cpu < seconds:
        actions = np.stack(np.divmod(pick(observation["action_mask"].reshape(count, -1)), 10), 1)
        observation, _, terminated, truncated, _ = clock.time(envs.step, actions.astype(np.int32))
        clock.placements += count - ended
        ended = int((terminated | truncated).sum())
    return clock


def grouped() -> Any:  # noqa: ANN401
    return GroupedActionsObservations(gymnasium.make("tetris_gymnasium/Tetris"))


CASES: dict[str, Callable[[float], Clock]] = {
    "envpool, 256": pool,
    "vector, 256": vector,
    "vector, 256, 10x10 research": partial(vector, rules="research", height=10),
    "vector, 256, league": partial(vector, rules="league"),
    "vector, 256, features": partial(vector, observation="features"),
    "vector, 256, against bcts": partial(vector, name="Duel", opponent="bcts"),
    "vector, 4096": partial(vector, count=4096),
    "vector, 4096, 2 threads": partial(vector, count=4096, threads=2),
    "vector, 256, features, 2 threads": partial(vector, observation="features", threads=2),
    "tetris-gymnasium": partial(plain, grouped),
    "plain": partial(plain, partial(gymnasium.make, "stackbout/Solo-v0")),
    "plain, afterstates": partial(
        plain, partial(gymnasium.make, "stackbout/Solo-v0", observation="afterstates")
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.5, help="for each case and round")
    parser.add_argument("--rounds", type=int, default=3, help="their median is shown")
    args = parser.parse_args()
    rounds = [[case(args.seconds) for case in CASES.values()] for _ in range(args.rounds)]
    print(f"{'':36}{'a CPU second':>14}{'a second':>14}")
    for name, clocks in zip(CASES, zip(*rounds, strict=True), strict=True):
        cpu = statistics.median(clock.placements / clock.cpu for clock in clocks)
        wall = statistics.median(clock.placements / clock.wall for clock in clocks)
        print(f"{name:36}{cpu:14,.0f}{wall:14,.0f}")


if __name__ == "__main__":
    main()
