"""The examples and the manual's code, run as they stand."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

from support import RECORDINGS, REPOSITORY, cli

import stackbout

EXAMPLES = REPOSITORY / "examples" / "python"


def program(name, *arguments):
    return "exec:" + shlex.join(["python3", str(EXAMPLES / name), *arguments])


def train(name, *arguments):
    subprocess.run(["python3", EXAMPLES / name, "train", *arguments], check=True, timeout=300)


def survives(bot):
    (standing,) = stackbout.play(bot, seed=1000, max_pieces=150)
    return standing["ending"] == "survived"


def test_five_lines_play():
    assert survives(program("five_lines.py"))
    assert not survives("random")


def test_the_cross_entropy_method_learns():
    train("cross_entropy.py", "weights.npy", "--generations", "3", "--pieces", "30")
    assert survives(program("cross_entropy.py", "play", "weights.npy"))


def test_the_network_learns_its_teacher():
    train("imitation.py", "net.npz", RECORDINGS / "dellacherie-1.sbr", "--epochs", "8")
    stackbout.play("dellacherie", seed=1000, max_pieces=100, record="unseen.sbr")
    report = stackbout.evaluate(program("imitation.py", "play", "net.npz"), "unseen.sbr")
    assert report["similarity"] > 0.6 and report["bits"] < 2


def test_the_manuals_code_runs():
    shutil.copytree(RECORDINGS, "recordings")
    blocks = re.findall(
        "```python\n(.*?)```", (REPOSITORY / "docs/python.md").read_text(), re.DOTALL
    )
    names = {"__name__": "manual"}
    for block in blocks:
        exec(block, names)
    assert survives(names["choose"])
    assert Path("duel.sbr").exists()
    cli("verify", "duel.sbr")
