"""The `stackbout` command that came with this package."""

import importlib.metadata
import json
import os
import subprocess
import warnings
from typing import Any

from stackbout._types import PathLike, Paths, Words, as_names, as_paths


class CommandError(RuntimeError):
    """The command has failed. The message is what it said."""


def _executable() -> str:
    for file in importlib.metadata.files("stackbout") or []:
        if file.name in ("stackbout", "stackbout.exe"):
            return str(file.locate())
    raise CommandError("this package was built without the command; install it with pip")


def command(*arguments: PathLike | float) -> Any:  # noqa: ANN401
    """Runs a command that takes `--json`, and returns what it prints.

    `command("tournament", "bcts", "random", "--games", 20)`. No shell is involved.
    """
    words = [os.fspath(it) if isinstance(it, os.PathLike) else str(it) for it in arguments]
    ended = subprocess.run(
        [_executable(), *words, "--json"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if ended.returncode != 0:
        said = (ended.stderr.strip() or ended.stdout.strip()).removeprefix("error: ")
        raise CommandError(said or f"it ended with status {ended.returncode}")
    for line in ended.stderr.splitlines():
        if line.startswith("warning: "):
            warnings.warn(line.removeprefix("warning: "), stacklevel=2)
    return json.loads(ended.stdout)


def imitate(
    paths: Paths,
    out: PathLike,
    *,
    player: Words | None = None,
    seed: int | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """`stackbout imitate`: writes a model that `Bot(out)` plays, and returns its figures."""
    flags = [f"--out={os.fspath(out)}", *(f"--player={name}" for name in as_names(player))]
    flags += [] if seed is None else [f"--seed={seed}"]
    flags += ["--force"] if overwrite else []
    # A path must not look like a flag.
    words = [os.fspath(path) for path in as_paths(paths)]
    safe = [f"./{word}" if word.startswith("-") else word for word in words]
    report: dict[str, Any] = command("imitate", *safe, *flags)
    return report
