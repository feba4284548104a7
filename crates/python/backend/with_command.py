"""maturin's build backend, with the `stackbout` command added to the wheel.

maturin packs either a module or a binary. The command must be a real binary, not a script that
calls the module, because it starts itself again to supervise and to confine programs.

`pip wheel . -C profile=dev` chooses Cargo's profile, and `-C features=` those of the module's crate.
"""

import json
import shutil
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import maturin
from maturin import build_sdist, prepare_metadata_for_build_wheel

__all__ = ["build_editable", "build_sdist", "build_wheel", "prepare_metadata_for_build_wheel"]

Settings = Mapping[str, Any] | None
Hook = Callable[[str, Settings, str | None], str]

# maturin packs a folder of this name, and installers put its `scripts` on the path.
DATA = Path("stackbout._native.data")


def build_command(flags: list[str]) -> str:
    """Returns the binary's path. With the module's package selected too, both share their crates."""
    cargo = ["cargo", "build", "--locked", "-p", "stackbout", "-p", "stackbout-python", *flags]
    cargo += ["--bin", "stackbout", "--message-format=json-render-diagnostics"]
    built = subprocess.run(cargo, check=True, stdout=subprocess.PIPE, encoding="utf-8")
    messages = map(json.loads, built.stdout.splitlines())
    return next(str(message["executable"]) for message in messages if message.get("executable"))


def with_command(hook: Hook) -> Hook:
    def build(
        wheel_directory: str,
        config_settings: Settings = None,
        metadata_directory: str | None = None,
    ) -> str:
        settings = {"profile": "release", "features": "like-command", **(config_settings or {})}
        flags = ["--profile", settings["profile"], "--features", settings["features"]]
        command = build_command(flags)
        arguments = [*flags, *maturin.get_maturin_pep517_args(config_settings)]
        (DATA / "scripts").mkdir(parents=True, exist_ok=True)
        try:
            shutil.copy(command, DATA / "scripts")
            return hook(wheel_directory, {"maturin.build-args": arguments}, metadata_directory)
        finally:
            shutil.rmtree(DATA)

    return build


build_wheel = with_command(maturin.build_wheel)
build_editable = with_command(maturin.build_editable)
