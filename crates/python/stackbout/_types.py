"""The types that several modules take, and their conversions."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from numpy.typing import NDArray

from stackbout._native import Bot, Position, Rules

Array: TypeAlias = NDArray[Any]
Observation: TypeAlias = dict[str, Array]
Info: TypeAlias = dict[str, Any]
PathLike: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = PathLike | Iterable[PathLike]
Words: TypeAlias = str | Sequence[str]
RulesLike: TypeAlias = str | Rules | Mapping[str, object]
RewardLike: TypeAlias = str | Mapping[str, float]
Function: TypeAlias = Callable[[Position], Any]
"""Returns a placement, its chances, or both as a pair."""
BotLike: TypeAlias = PathLike | Function


def as_bot(bot: BotLike) -> Function:
    if isinstance(bot, str | os.PathLike):
        return Bot(bot)
    if not callable(bot):
        raise TypeError(f"a bot is a name, a path or a function, not {type(bot).__name__}")
    return bot


def as_paths(paths: Paths) -> list[PathLike]:
    found = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not found:
        raise ValueError("`paths` is empty")
    return found


def as_names(names: Words | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or [])


def rules_for(
    bots: Iterable[Function], rules: RulesLike | None, settings: Mapping[str, object]
) -> Rules:
    """Without `rules`, an imitator brings its teacher's, as in `stackbout play`."""
    if rules is None:
        rules = next((bot.rules for bot in bots if isinstance(bot, Bot) and bot.rules), None)
    return Rules(rules, **settings)
