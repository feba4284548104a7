"""Recorded decisions as NumPy arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from stackbout._encoder import Encoder
from stackbout._native import DecisionReader
from stackbout._types import Array, Observation, Paths, Words, as_names, as_paths

# The columns that the reader gives for each seat of a game, and for each decision.
_OF_SEAT = {
    "game": object,
    "player": object,
    "rules": object,
    "person": np.bool_,
    "seat": np.int64,
    "place": np.int64,
    "ending": object,
}
_OF_DECISION = (
    *("action", "move", "time_ms", "piece", "hold", "spin", "rotation", "x", "y"),
    *("incoming", "combo", "back_to_back", "lines", "attack"),
)
_PIECES = np.array(list("IOTSZJL"), object)
_SPINS = np.array(["none", "mini", "full"], object)


@dataclass(frozen=True, eq=False)
class Batch:
    """Decisions, in the order of play. The first axis of every array is the decision."""

    observation: Observation
    """What the player saw, as an environment shows it."""
    action_mask: Array
    action: Array
    """The chosen action, or -1 if the encoder has none for that placement."""
    cells: Array
    """The chosen placement's four `(x, y)`."""
    table: dict[str, Array]
    """Columns with one value for each decision, for `pandas.DataFrame(batch.table)`."""

    def __len__(self) -> int:
        return len(self.action)


def load(
    paths: Paths,
    *,
    player: Words | None = None,
    batch_size: int = 4096,
    observation: Words | None = None,
    features: Words | None = None,
    opponents: int | None = None,
    encoder: Encoder | None = None,
) -> Iterator[Batch]:
    """Reads recordings, other programs' games, or folders of them. Each game counts once.

    Each game is encoded by its own rules, so a batch ends early where the shapes change. With an
    `encoder`, such as an environment's, all have its shapes and contents.
    """
    given = {"observation": observation, "features": features, "opponents": opponents}
    contents: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    if encoder is not None and contents:
        raise ValueError(f"give `encoder` or `{next(iter(contents))}`, not both")
    if not isinstance(encoder, Encoder | None):
        raise TypeError(f"`encoder` is an Encoder, not {type(encoder).__name__}")
    chosen = encoder or Encoder(**{"observation": ("board", "placements"), **contents})
    reader = DecisionReader(
        as_paths(paths), as_names(player), chosen._native, encoder is None, batch_size
    )
    return (_batch(*read) for read in reader)


def _batch(
    observed: tuple[Observation, Array],
    seats: list[tuple[Any, ...]],
    numbers: Array,
    think_ms: Array,
    cells: Array,
) -> Batch:
    seat_of, *columns = np.ascontiguousarray(numbers.T)
    by_seat = zip(_OF_SEAT.items(), zip(*seats, strict=True), strict=True)
    table: dict[str, Array] = {
        key: np.array(values, kind)[seat_of] for (key, kind), values in by_seat
    }
    table |= dict(zip(_OF_DECISION, columns, strict=True), think_ms=think_ms)
    table["piece"], table["spin"] = _PIECES[table["piece"]], _SPINS[table["spin"]]
    table["hold"], table["back_to_back"] = table["hold"] != 0, table["back_to_back"] != 0
    return Batch(*observed, action=table["action"], cells=cells, table=table)
