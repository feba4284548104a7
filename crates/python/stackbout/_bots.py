"""A function as a bot: for `exec:`, at a server, and in this process."""

import argparse
import operator
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from stackbout import _native
from stackbout._encoder import Encoder
from stackbout._matches import checked_seed
from stackbout._native import Placement, Position
from stackbout._parallel import ParallelEnv
from stackbout._types import (
    Array,
    BotLike,
    Function,
    Observation,
    PathLike,
    Paths,
    RulesLike,
    Words,
    as_bot,
    as_names,
    as_paths,
    rules_for,
)

Standings = list[dict[str, Any]]
AnyEnv = gymnasium.Env[Any, Any] | gymnasium.vector.VectorEnv[Any, Any, Any] | ParallelEnv


class Policy:
    """Makes a bot of a function that was trained in an environment.

    `function(observation, mask)` returns an action, or a chance for each action. `like` is that
    environment, or its `Encoder`. Of chances the bot plays the highest, or with `sample` draws one.
    """

    def __init__(
        self,
        function: Callable[[Observation, Array], Any],
        like: Encoder | AnyEnv,
        *,
        sample: bool = False,
    ) -> None:
        if not callable(function):
            raise TypeError(f"a policy is a function, not {type(function).__name__}")
        encoder = getattr(getattr(like, "unwrapped", None), "encoder", like)
        if not isinstance(encoder, Encoder):
            kind = type(like).__name__
            raise TypeError(f"`like` is one of our environments or an Encoder, not {kind}")
        self.function, self.encoder, self.sample = function, encoder, sample

    def __call__(self, position: Position) -> Placement | tuple[Placement, dict[Placement, float]]:
        observation, mask = self.encoder.observe(position)
        legal = self.encoder.placements(position)
        answer = np.asarray(self.function(observation, mask))
        if answer.shape == mask.shape:
            chances = {placement: float(answer[action]) for action, placement in legal.items()}
            best = max(chances, key=chances.__getitem__)
            return position.sample(chances) if self.sample else best, chances
        if answer.size != 1 or answer.dtype.kind not in "iu":
            raise ValueError(
                f"a policy returns an action or {mask.size} chances, not {answer.dtype} "
                f"of the shape {answer.shape}"
            )
        action = operator.index(answer.item())
        if action not in legal:
            raise ValueError(f"the policy chose action {action}, which the mask rules out")
        return legal[action]


def play(
    *bots: BotLike,
    rules: RulesLike | None = None,
    seed: int | None = None,
    record: PathLike | None = None,
    **settings: object,
) -> Standings:
    """Plays one match of one to eight bots, and returns the standings from first place to last.

    `record` is a new file for its recording. Further keywords are rules.
    """
    players = [as_bot(bot) for bot in bots]
    return _native.play(players, rules_for(players, rules, settings), checked_seed(seed), record)


def evaluate(bot: BotLike, paths: Paths, *, player: Words | None = None) -> dict[str, Any]:
    """`stackbout eval` in this process: `decisions`, `similarity`, `top_3` and `bits`.

    The last two are `None` for a bot that gives no ranking, or no chances.
    """
    figures = _native.evaluate(as_bot(bot), as_paths(paths), as_names(player))
    return dict(zip(("decisions", "similarity", "top_3", "bits"), figures, strict=True))


def connect(
    bot: BotLike,
    address: str = "localhost",
    *,
    name: str = "python",
    matches: int | None = None,
    room: str | None = None,
    password: str | None = None,
    quick: bool = False,
    create: RulesLike | None = None,
    token: str | None = None,
    key: str | None = None,
    rated: bool = False,
    challenge: str | None = None,
    key_in_clear: bool = False,
    on_result: Callable[[Standings], object] | None = None,
) -> list[Standings]:
    """Plays at a server, as `stackbout bot` does, and returns each match's standings.

    It ends after `matches`, or when the server stops. A lost connection is made again. `create`
    holds the rules and room settings of a new room, or of the rated matches to wait for.
    """
    if matches is not None and matches < 1:
        raise ValueError(f"`matches` is at least 1, not {matches}")
    results: list[Standings] = []

    def report(standings: Standings) -> None:
        results.append(standings)
        if on_result is not None:
            on_result(standings)

    key = key or os.environ.get("STACKBOUT_KEY", "").strip() or None
    wishes = {
        "name": name,
        "matches": matches,
        "room": room,
        "password": password,
        "quick": quick,
        "create": create,
        "token": token,
        "key": key,
        "rated": rated,
        "challenge": challenge,
        "key_in_clear": key_in_clear,
    }
    _native.connect(as_bot(bot), address, wishes, report)
    return results


def run(bot: BotLike, *, name: str | None = None, arguments: list[str] | None = None) -> None:
    """Makes this script a bot: `exec:python3 SCRIPT` plays it, and `--connect` joins a server.

    `arguments` stand in for the command line's, if the script has flags of its own.
    """
    function = as_bot(bot)
    parser = argparse.ArgumentParser(description="A stackbout bot.")
    parser.add_argument("--connect", metavar="ADDR", help="default: speak as an exec: bot")
    parser.add_argument("--name", default=name or Path(sys.argv[0]).stem or "python")
    parser.add_argument("--matches", type=int, metavar="N", help="leave after this many")
    parser.add_argument("--room", help="default: the server's main room")
    parser.add_argument("--password", help="the room's")
    parser.add_argument("--quick", action="store_true", help="take a seat in any open room")
    parser.add_argument("--token", help="from the organiser of a tournament")
    parser.add_argument("--key", help="your account's; default: STACKBOUT_KEY")
    parser.add_argument("--rated", action="store_true", help="wait for rated matches")
    parser.add_argument("--challenge", metavar="NAME", help="play this hosted bot or imitator")
    parser.add_argument("--key-in-clear", action="store_true", help="send the key without TLS")
    flags = vars(parser.parse_args(arguments))
    address = flags.pop("connect")
    if address is None:
        if sys.stdin.isatty() or flags["rated"] or flags["room"] or flags["token"]:
            parser.error(f'give --connect, or try: stackbout solo "exec:python3 {sys.argv[0]}"')
        _speak(function, flags["name"])
        return
    try:
        connect(function, address, on_result=_print_standings, **flags)
    except ConnectionError as error:
        sys.exit(f"error: {error}")
    except ValueError as error:
        # One that the bot itself raised keeps its traceback.
        if not str(error).startswith(("`address`", "`matches`")):
            raise
        parser.error(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _print_standings(standings: Standings) -> None:
    print(", ".join(f"{it['place']}. {it['name']}" for it in standings), flush=True)


def _speak(function: Function, name: str) -> None:
    """Keeps standard output for the protocol. Whatever else is printed goes to standard error."""
    session = _native.ExecSession(function)
    with os.fdopen(os.dup(1), "w", encoding="utf-8") as output:
        os.dup2(2, 1)
        # What the script has printed so far is still in this buffer.
        sys.stdout.flush()
        sys.stdout = sys.stderr
        print(session.join(name), end="", file=output, flush=True)
        for line in sys.stdin.buffer:
            print(session.answer(line), end="", file=output, flush=True)
