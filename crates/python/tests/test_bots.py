import contextlib
import pickle
import signal
import socket
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
from support import RECORDINGS, assert_same, cli, moves, play_out, running, server

import stackbout
from stackbout import Bot, Encoder, Env, Placement, Policy, Position

# Its choice depends on every byte that it is shown.
POLICY = """
import zlib
import numpy as np
import stackbout

def act(observation, mask):
    digest = zlib.crc32(b"".join(observation[key].tobytes() for key in sorted(observation)))
    costs = observation["features"] @ [1, -1, 1, 1, 4, 1, 999]
    return int(np.where(mask, costs + np.random.default_rng(digest).random(len(mask)), 1e9).argmin())

env = stackbout.Env(
    "modern", opponent="dt-20", observation=("board", "features"), features="dellacherie",
    max_pieces=50, sudden_death=10,
)
policy = stackbout.Policy(act, env)
if __name__ == "__main__":
    print("a print spoils nothing")
    stackbout.run(policy)
"""
RULES = ["--rules", "modern", "--max-pieces", 50, "--sudden-death", 10]

CHANCES = """
import numpy as np
import stackbout

def chances(position):
    print("thinking")
    return np.exp(position.features(["landing_height", "holes"]) @ [-1, -3, -50])

if __name__ == "__main__":
    stackbout.run(chances)
"""


def script(name, text):
    """Writes it, and returns what it defines."""
    Path(name).write_text(text)
    names = {"__name__": "script"}
    exec(text, names)
    return names


def lowest(position):
    return min(position.placements, key=lambda placement: placement.y)


def test_a_policy_plays_the_same_game_in_the_environment_as_a_program_and_at_a_server():
    names = script("agent.py", POLICY)
    env, act = names["env"], names["act"]
    observation, info = env.reset(seed=3)
    while not info["place"]:
        observation, *_, info = env.step(act(observation, info["action_mask"]))
    env.save("env.sbr")
    expected = moves("env.sbr")
    assert len(expected) == 100

    rules = env.encoder.rules
    stackbout.play("exec:python3 agent.py", "dt-20", rules=rules, seed=3, record="exec.sbr")
    assert moves("exec.sbr") == expected
    with (
        server(*RULES, "--seed", 3, "--record", "served") as address,
        running("stackbout", "bot", "dt-20", "--connect", address, "--matches", 1),
    ):
        (standings,) = stackbout.connect(names["policy"], address, name="agent", matches=1)
        cli("rooms", "--connect", address)
    assert [it["pieces"] for it in standings] == [50, 50]
    assert moves("served") == expected


def test_a_script_passes_check():
    script("agent.py", POLICY)
    cli("check", "exec:python3 agent.py", "--rules", "league")


def test_eval_reports_a_functions_chances_as_evaluate_does():
    function = script("unsure.py", CHANCES)["chances"]
    stackbout.play("casual", seed=1, max_pieces=60, record="game.sbr")
    report = stackbout.command("eval", "exec:python3 unsure.py", "game.sbr")
    own = stackbout.evaluate(function, "game.sbr")
    assert own == pytest.approx({key: report[key] for key in own})
    assert 0 < own["similarity"] < own["top_3"] and own["bits"] > 0
    assert stackbout.evaluate(lowest, "game.sbr")["bits"] is None


def test_a_policy_with_chances_plays_the_best_or_draws_repeatably():
    position, weights = Position([], "T"), np.zeros(120)
    weights[[3, 5, 119]] = [1, 3, 9]
    placement, chances = Policy(lambda *_: weights, Encoder())(position)
    assert (placement.x, sorted(chances.values())[-2:]) == (5, [1, 3])

    env, drawn = Env(pieces="T"), []
    policy = Policy(lambda *_: weights, env, sample=True)
    for seed in [*range(200), *range(200)]:
        env.reset(seed=seed)
        drawn.append(policy(env.position())[0].x)
    assert drawn[:200] == drawn[200:]
    assert set(drawn) == {3, 5} and 130 < drawn[:200].count(5) < 170


def test_a_policy_keeps_its_shapes_under_other_rules():
    encoder, shapes = Encoder("research", opponents=1), set()

    def act(observation, mask):
        assert observation in encoder.observation_space()
        shapes.add(mask.shape)
        return mask.argmax()

    stackbout.play(Policy(act, encoder), "random", "random", rules="league", seed=0)
    assert shapes == {(40,)}


def test_a_function_is_an_opponent_and_its_exception_comes_through():
    episodes = []
    for opponent in ("dellacherie", lambda position: Bot("dellacherie")(position)):
        env = Env(opponent=opponent)
        env.reset(seed=0)
        episodes.append(play_out(env, "random"))
    assert_same(*episodes)

    envs = stackbout.VectorEnv(4, opponent=lambda position: 1 / 0, threads=2)
    envs.reset()
    with pytest.raises(ZeroDivisionError):
        envs.step([0] * 4)
    with pytest.raises(RuntimeError, match="call reset"):
        envs.step([0] * 4)
    with pytest.raises(ZeroDivisionError):
        stackbout.evaluate(lambda position: 1 / 0, RECORDINGS)


def test_a_program_is_an_opponent_through_episodes_that_are_given_up():
    script("unsure.py", CHANCES)
    with Env(opponent="exec:python3 unsure.py") as env:
        for _ in range(2):
            env.reset()
            assert play_out(env, "bcts", 2)[-1][0]["opponents"].sum() == 8
    with pytest.raises(stackbout.BotError, match="cannot run `./absent`"):
        Env(opponent="exec:./absent").reset()


def test_built_in_bots_give_their_scores_and_chances():
    position = Position(["######...."], "IT")
    best = Placement([(6, 0), (7, 0), (8, 0), (9, 0)])
    bot = pickle.loads(pickle.dumps(Bot("dellacherie")))
    scores = bot.scores(position)
    assert bot(position) == max(scores, key=scores.get) == pickle.loads(pickle.dumps(best))
    assert bot.chances(position) is None
    assert sum(Bot("expert").chances(position).values()) == pytest.approx(1, abs=1e-4)


def test_imitate_makes_an_opponent_that_brings_its_rules():
    stackbout.play("novice", rules="classic", height=12, seed=1, max_pieces=40, record="few.sbr")
    with pytest.warns(UserWarning, match="too little play"):
        report = stackbout.imitate("few.sbr", "model.sbm", player="novice")
    assert (report["decisions"], report["players"]) == (40, ["novice"])
    env = Env(opponent=Path("model.sbm"))
    assert str(env.encoder.rules) == "classic, height 12"
    with pytest.raises(stackbout.CommandError, match="model.sbm"):
        stackbout.imitate("few.sbr", "model.sbm")


@contextlib.contextmanager
def relay(address):
    """Gives an address that leads to this one, and the connections that it has taken."""
    host, port = address.rsplit(":", 1)
    taken = []

    def copy(source, sink):
        with contextlib.suppress(OSError), source:
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)

    def accept():
        with contextlib.suppress(OSError):
            while True:
                taken.append(listener.accept()[0])
                ends = taken[-1], socket.create_connection((host, int(port)))
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=copy, args=pair, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}", taken
        listener.shutdown(socket.SHUT_RDWR)


def test_a_client_gets_its_seat_back():
    with server("--players", 1, "--max-pieces", 8) as address, relay(address) as (near, taken):

        def cut_once(position):
            if position.pieces == 3 and len(taken) == 1:
                taken[0].shutdown(socket.SHUT_RDWR)
            return lowest(position)

        (standings,) = stackbout.connect(cut_once, near, matches=1)
    assert (len(taken), standings[0]["ending"], standings[0]["pieces"]) == (2, "survived", 8)


def test_a_client_plays_rated_matches():
    key = stackbout.command("ladder", "add", "ada", "--bot", "--dir", "ladder")["key"]
    stackbout.command("ladder", "enter", "house=random", "--dir", "ladder")
    with server("--ladder", "ladder") as address:
        (standings,) = stackbout.connect("bcts", address, key=key, challenge="house", matches=1)
        with pytest.raises(ConnectionError, match="key"):
            stackbout.connect(lowest, address, key="sbk_wrong", rated=True)
    assert [it["name"] for it in standings] == ["ada", "house"]
    assert standings[0]["rating"] > standings[1]["rating"]


@pytest.mark.parametrize(
    "call",
    [
        "play('bcts', 'bcts', attack='nobody', sudden_death=0)",
        "evaluate('plan:100ms:bcts', sys.argv[2])",
        "connect('bcts', sys.argv[1])",
    ],
)
def test_ctrl_c_ends_long_calls(call):
    ready = "threading.Timer(0.3, print, ['ready'], {'flush': True}).start()"
    code = f"import sys, threading, stackbout; {ready}; stackbout.{call}"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    default = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with (
        server() as address,
        running("python3", "-c", code, address, RECORDINGS, **pipes, **default) as child,
    ):
        assert child.stdout.readline() == "ready\n"
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=20)[1].endswith("KeyboardInterrupt\n")


@pytest.mark.parametrize(
    "flags", ["--connect http://127.0.0.1:0", "--connect 127.0.0.1:0 --matches 0"]
)
def test_a_wrong_flag_is_a_message_and_no_traceback(flags):
    with pytest.raises(SystemExit) as ended:
        stackbout.run("bcts", arguments=flags.split())
    assert ended.value.code == 2
