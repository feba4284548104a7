"""A match as text and as pixels."""

import numpy as np

from stackbout._native import Position, shape
from stackbout._types import Array

RENDER_MODES = ["ansi", "rgb_array", "human"]
RENDER_FPS = 4

# The site's colours. "!" is garbage on its way, and " " the background.
_COLOURS = {
    " ": 0x20253A,
    ".": 0x0D0F18,
    "#": 0x7B8296,
    "!": 0xFF4D5E,
    "I": 0x2FC6E8,
    "O": 0xF5D033,
    "T": 0xB062E8,
    "S": 0x5FD04A,
    "Z": 0xF0505A,
    "J": 0x4A78F0,
    "L": 0xF5922E,
}
_PALETTE = np.zeros((128, 3), np.uint8)
_PALETTE[[ord(key) for key in _COLOURS]] = [list(it.to_bytes(3, "big")) for it in _COLOURS.values()]
_CELL_PIXELS = 16
# A frame keeps its size, so it has room for a stack that sticks out, as far as a piece's height.
_ROWS_ABOVE = 4


def render(
    mode: str, names: list[str], boards: list[list[str]], positions: list[Position]
) -> str | Array | None:
    seats = [_seat(board, position) for board, position in zip(boards, positions, strict=True)]
    if mode == "rgb_array":
        return _pixels(_side_by_side(seats))
    width = len(seats[0][0])
    for seat, name, position in zip(seats, names, positions, strict=True):
        notes = [name, f"pieces {position.pieces}", f"lines {position.lines}"]
        seat += [f" {note}"[:width].ljust(width) for note in notes]
    text = "".join(line.rstrip() + "\n" for line in _side_by_side(seats))
    if mode == "ansi":
        return text
    print(text, flush=True)
    return None


def _side_by_side(seats: list[list[str]]) -> list[str]:
    return ["".join(parts) for parts in zip(*seats, strict=True)]


def _seat(board: list[str], position: Position) -> list[str]:
    """From the left: the hold, the garbage on its way, the board, and the piece and previews."""
    settings = position.rules.settings
    height = settings["height"]
    above = [row.replace(".", " ") for row in board[:-height][-_ROWS_ABOVE:]]
    rows = [" " * settings["width"]] * (_ROWS_ABOVE - len(above)) + above + board[-height:]
    queue = _pieces((position.piece or " ") + position.next, len(rows))
    hold = _pieces(position.hold or "", len(rows)) if settings["hold"] else [""] * len(rows)
    safe = len(rows) - len(position.incoming)
    lines = [
        f"{hold[index]}{' ' if index < safe else '!'}{row}{queue[index]} "
        for index, row in enumerate(rows)
    ]
    return [*lines, " " * len(lines[0])]


def _pieces(letters: str, height: int) -> list[str]:
    """One below the other, as many as fit."""
    rows = [""]
    for letter in letters[: height // 3]:
        cells = shape(letter) if letter != " " else ()
        rows += ["".join(letter if (x, y) in cells else " " for x in range(4)) for y in (1, 0)]
        rows.append("")
    rows += [""] * height
    return [f" {row:4}" for row in rows[:height]]


def _pixels(lines: list[str]) -> Array:
    codes = np.frombuffer("".join(lines).encode(), np.uint8).reshape(len(lines), -1)
    pixels = _PALETTE[codes].repeat(_CELL_PIXELS, 0).repeat(_CELL_PIXELS, 1)
    pixels[::_CELL_PIXELS] = pixels[:, ::_CELL_PIXELS] = _PALETTE[ord(" ")]
    return pixels
