import contextlib
import json
import subprocess
from pathlib import Path

import numpy as np

import stackbout

REPOSITORY = Path(__file__).parents[3]
RECORDINGS = REPOSITORY / "recordings"
PRESETS = ["versus", "classic", "research", "modern", "league", "nes"]


def cli(*arguments):
    words = ["stackbout", *map(str, arguments)]
    ended = subprocess.run(words, capture_output=True, text=True, timeout=120, check=False)
    assert ended.returncode == 0, ended.stderr + ended.stdout
    return ended.stdout


def exported(path, *flags):
    return [json.loads(line) for line in cli("export", path, *flags).splitlines()]


def moves(path):
    """What was dealt and played, without names and times."""
    keys = ("board", "piece", "next", "cells", "hold", "spin", "incoming", "place", "ending")
    return [[line.get(key) for key in keys] for line in exported(path)]


def pick(masks, random):
    return (random.random(masks.shape) * masks + masks).argmax(-1)


def action_of(bot, env):
    position = env.unwrapped.position()
    return env.unwrapped.encoder.action(position, bot(position))


def play_out(env, bot, steps=10_000):
    """The steps up to the episode's end."""
    bot, played = stackbout.Bot(bot), []
    while len(played) < steps and not (played and any(played[-1][2:4])):
        played.append(env.step(action_of(bot, env)))
    return played


def assert_same(one, other):
    np.testing.assert_equal(one, other)


@contextlib.contextmanager
def running(*words, **options):
    with subprocess.Popen(list(map(str, words)), text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def server(*flags):
    """Gives its address."""
    words = ["stackbout", "serve", "--listen", "127.0.0.1:0", *flags]
    with running(*words, stdout=subprocess.PIPE) as process:
        line = next(line for line in process.stdout if "listening on" in line)
        yield next(word for word in line.split() if "127.0.0.1:" in word)
