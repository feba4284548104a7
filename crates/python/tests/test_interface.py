"""What the package offers. A release may add to `interface.txt`, and changes no line of it."""

import inspect
import subprocess
import zlib
from pathlib import Path

import pytest
from support import action_of

import stackbout


def plain_signature(function):
    signature = inspect.signature(function)
    parameters = [it.replace(annotation=it.empty) for it in signature.parameters.values()]
    return str(signature.replace(parameters=parameters, return_annotation=signature.empty))


def offered():
    for name in stackbout.__all__:
        item = getattr(stackbout, name)
        if inspect.isclass(item) and issubclass(item, Exception):
            yield f"{name}: {item.__base__.__name__}"
            continue
        yield name if name == "State" else name + plain_signature(item)
        if inspect.isclass(item) and item.__name__ == name:
            for key, member in sorted(vars(item).items()):
                if not key.startswith("_"):
                    yield f"{name}.{key}" + (plain_signature(member) if callable(member) else "")


def test_names_and_signatures_are_those_offered():
    assert list(offered()) == Path(__file__).with_name("interface.txt").read_text().splitlines()


@pytest.mark.parametrize(
    ("rules", "digest"), [("research", 4009802520), ("versus", 1253250787), ("league", 1384554301)]
)
def test_a_trained_policy_keeps_its_inputs(rules, digest):
    parts = ("board", "features", "afterstates", "placements")
    env = stackbout.Env(rules, opponent="dt-20", observation=parts, sudden_death=5, max_pieces=40)
    (observation, info), bot, found = env.reset(seed=1), stackbout.Bot("bcts"), 0
    assert list(info) == ["pieces", "lines", "score", "attack", "place", "illegal", "action_mask"]
    while not info["place"]:
        for key, array in sorted({**observation, "mask": info["action_mask"]}.items()):
            found = zlib.crc32(
                f"{key} {array.dtype} {array.shape}".encode() + array.tobytes(), found
            )
        observation, *_, info = env.step(action_of(bot, env))
    assert found == digest


def test_the_wheel_has_its_types_and_the_command_of_its_version():
    folder = Path(stackbout.__file__).parent
    assert (folder / "py.typed").exists() and (folder / "_native.pyi").exists()
    version = subprocess.check_output(["stackbout", "--version"], text=True)
    assert version == f"stackbout {stackbout.__version__}\n"
