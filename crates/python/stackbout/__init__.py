"""Falling-block environments, data and bots, on the engine of the stackbout server.

Importing it registers `stackbout/Solo-v0` and `stackbout/Duel-v0` with Gymnasium.
"""

import gymnasium

from stackbout import _native
from stackbout._bots import Policy, connect, evaluate, play, run
from stackbout._command import CommandError, command, imitate
from stackbout._data import Batch, load
from stackbout._encoder import Encoder
from stackbout._env import Env
from stackbout._native import Bot, BotError, Placement, Position, Rules, State, feature_names
from stackbout._parallel import ParallelEnv, parallel_env
from stackbout._vector import VectorEnv

__version__: str = _native.VERSION
__all__ = [
    "Batch",
    "Bot",
    "BotError",
    "CommandError",
    "Encoder",
    "Env",
    "ParallelEnv",
    "Placement",
    "Policy",
    "Position",
    "Rules",
    "State",
    "VectorEnv",
    "command",
    "connect",
    "evaluate",
    "feature_names",
    "imitate",
    "load",
    "parallel_env",
    "play",
    "run",
]

for _id, _defaults in {"Solo-v0": {}, "Duel-v0": {"opponent": "casual"}}.items():
    gymnasium.register(
        f"stackbout/{_id}",
        entry_point="stackbout:Env",
        vector_entry_point="stackbout:VectorEnv",
        kwargs=_defaults,
    )
