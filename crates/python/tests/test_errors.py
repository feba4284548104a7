"""Mistakes raise ordinary exceptions that name the cause."""

import numpy as np
import pytest
from support import RECORDINGS, REPOSITORY

import stackbout
from stackbout import (
    Bot,
    BotError,
    CommandError,
    Encoder,
    Env,
    Placement,
    Policy,
    Position,
    VectorEnv,
    load,
    parallel_env,
    play,
)

SQUARE = [(0, 0), (1, 0), (0, 1), (1, 1)]


def begun(env):
    env.reset(seed=0)
    return env


def damaged_state():
    env = begun(Env())
    env.step(0)
    *others, entries, times = env.get_state().__getnewargs__()
    return stackbout.State(*others, entries * 2, times)


CASES = [
    (ValueError, "league", lambda: Env("leage")),
    (ValueError, "no setting .hieght.*height", lambda: Env(hieght=10)),
    (ValueError, "`width` cannot be .3", lambda: Env(width=3)),
    (TypeError, "preset's name", lambda: Env(7)),
    (ValueError, "`observation`.*features", lambda: Env(observation="feature")),
    (ValueError, "holes", lambda: Env(features="hoels")),
    (ValueError, "`reward`.*lines", lambda: Env(reward="line")),
    (ValueError, "needs an opponent", lambda: Env(reward="win")),
    (ValueError, "NaN", lambda: Env(reward={"lines": float("nan")})),
    (TypeError, "`reward`", lambda: Env(reward=len)),
    (ValueError, "`illegal`", lambda: Env(illegal="ignore")),
    (ValueError, "`render_mode`", lambda: Env(render_mode="png")),
    (ValueError, "fahey", lambda: Env(opponent="fahy")),
    (TypeError, "a bot is", lambda: Env(opponent=3)),
    (ValueError, "at most 8", lambda: Env(opponent=["random"] * 8)),
    (BotError, "cannot play", lambda: Env(opponent="nes-expert", width=6)),
    (RuntimeError, "call reset", lambda: Env().step(0)),
    (RuntimeError, "call reset", lambda: Env().get_state()),
    (RuntimeError, "call reset", lambda: Env(render_mode="ansi").render()),
    (ValueError, "seed", lambda: Env().reset(seed=-1)),
    (TypeError, "seed", lambda: Env().reset(seed="1")),
    (ValueError, r"120 is not in Discrete\(120\)", lambda: begun(Env()).step(120)),
    (TypeError, "an action is an integer", lambda: begun(Env()).step(1.0)),
    (TypeError, "an action is an integer", lambda: begun(Env()).step(None)),
    (ValueError, "shape", lambda: begun(Env()).step([1, 2])),
    (ValueError, "league", lambda: Env().set_state(begun(Env("league")).get_state())),
    (TypeError, "State", lambda: Env().set_state(None)),
    (ValueError, "damaged", damaged_state),
    (ValueError, "`num_envs`", lambda: VectorEnv(0)),
    (ValueError, "`num_envs`", lambda: VectorEnv(10**12)),
    (ValueError, "2 GiB", lambda: VectorEnv(10**5, "league", observation="afterstates")),
    (ValueError, "`threads`", lambda: VectorEnv(2, threads=0)),
    (ValueError, r"\(3,\), and need \(2,\)", lambda: begun(VectorEnv(2)).step([0, 0, 0])),
    (ValueError, "2 seeds are needed", lambda: VectorEnv(2).reset(seed=[1])),
    (ValueError, "reset_mask", lambda: VectorEnv(2).reset(options={"reset_mask": [1, 0]})),
    (IndexError, "range", lambda: begun(VectorEnv(2)).position(2)),
    (ValueError, "2 to 8", lambda: parallel_env(players=9)),
    (ValueError, "player_1", lambda: begun(parallel_env()).step({"player_0": 0})),
    (ValueError, "ada", lambda: begun(parallel_env()).step({"ada": 0})),
    (FileNotFoundError, "absent", lambda: load("absent")),
    (ValueError, "not a stackbout recording", lambda: list(load(REPOSITORY / "LICENSE-MIT"))),
    (ValueError, "`fahy`.*fahey", lambda: list(load(RECORDINGS, player="fahy"))),
    (ValueError, "`batch_size`", lambda: load(RECORDINGS, batch_size=0)),
    (ValueError, "`batch_size`", lambda: load(RECORDINGS, batch_size=10**12)),
    (ValueError, "not both", lambda: load(RECORDINGS, encoder=Encoder(), features="all")),
    (ValueError, "do not form a piece", lambda: Placement([(0, 0), (2, 0), (4, 0), (6, 0)])),
    (ValueError, "3 cells instead of 10", lambda: Position(["#.#"], "T")),
    (ValueError, "no piece", lambda: Bot("bcts")(Position([], ""))),
    (ValueError, "columns wide", lambda: Encoder(width=6).observe(Position([], "T"))),
    (ValueError, "one to eight", lambda: play()),
    (TypeError, "Policy", lambda: play(lambda position: 3)),
    (TypeError, "NoneType", lambda: play(lambda position: None)),
    (ValueError, "the piece to place is T", lambda: play(lambda _: Placement(SQUARE), pieces="T")),
    (ValueError, "34 placements", lambda: play(lambda position: [1, 2], pieces="T")),
    (ValueError, "softmax", lambda: play(lambda position: -np.ones(34), pieces="T")),
    (ValueError, "mask rules out", lambda: play(Policy(lambda *_: 119, Encoder()))),
    (ValueError, "120 chances", lambda: play(Policy(lambda *_: np.ones(7), Encoder()))),
    (TypeError, "`like`", lambda: Policy(max, "versus")),
    (ValueError, "`address`", lambda: stackbout.connect("bcts", "http://127.0.0.1:0")),
    (CommandError, "fahey", lambda: stackbout.command("solo", "fahy")),
]


@pytest.mark.parametrize(("kind", "message", "mistake"), CASES)
def test_a_mistake_names_its_cause(kind, message, mistake):
    with pytest.raises(kind, match=message):
        mistake()
