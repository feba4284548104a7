#!/usr/bin/env python3
"""A stackbout bot that needs only the standard library.

    python3 examples/bot.py localhost:7878 --name ada     # joins a server
    stackbout solo "exec:python3 examples/bot.py"         # is started by stackbout

To make it your own, change `merit`. The messages are described in docs/protocol.md.
"""

import argparse
import json
import socket
import sys
from itertools import pairwise
from typing import Any, TextIO

Cells = list[list[int]]


def merit(board: list[str], cells: Cells) -> float:
    """How good it is to put the piece on these [x, y] cells; y counts up from the floor."""
    if any(y >= len(board) for _, y in cells):
        return float("-inf")  # A piece that sticks out loses, or nearly.
    rows = [[cell != "." for cell in row] for row in reversed(board)]
    for x, y in cells:
        rows[y][x] = True
    kept = [row for row in rows if not all(row)]

    columns = [[row[x] for row in kept] for x in range(len(board[0]))]
    heights = [max((y + 1 for y, filled in enumerate(c) if filled), default=0) for c in columns]
    holes = sum(heights) - sum(map(sum, columns))
    bumpiness = sum(abs(left - right) for left, right in pairwise(heights))
    landing = min(y for _, y in cells)
    return 2 * (len(rows) - len(kept)) - 8 * holes - bumpiness - landing


def choose(turn: dict[str, Any]) -> dict[str, Any]:
    """The best of all legal placements. Each has the `cells`, `hold` and `spin` of a `place`."""
    placements: list[dict[str, Any]] = turn["placements"]
    return max(placements, key=lambda placement: merit(turn["board"], placement["cells"]))


def play(reader: TextIO, writer: TextIO, join: dict[str, Any]) -> None:
    """Answers every turn, until the matches asked for are over or the server hangs up."""

    def send(message: dict[str, Any]) -> None:
        print(json.dumps(message), file=writer, flush=True)

    send(join)
    joined, played = False, 0
    for line in reader:
        message = json.loads(line)
        if message["type"] == "welcome":
            joined = True
            if reader is not sys.stdin:
                print(f"{message['name']} is in room {message['room']}", file=sys.stderr)
        elif message["type"] == "turn":
            send({"type": "place", "turn": message["turn"], **choose(message)})
        elif message["type"] == "error" and message["code"] != "shutdown":
            # Standard output may be the connection, so remarks go to standard error.
            print(f"the server says: {message['message']}", file=sys.stderr)
            if message["closing"] or not joined:
                sys.exit(1)
        elif message["type"] == "result":
            if reader is not sys.stdin:
                print(", ".join(f"{s['place']}. {s['name']}" for s in message["standings"]))
            played += 1
            if played == join["matches"]:
                return


def main() -> None:
    parser = argparse.ArgumentParser(description="A stackbout bot.")
    parser.add_argument("server", nargs="?", help="HOST:PORT (default: standard input and output)")
    parser.add_argument("--name", default="python")
    parser.add_argument("--room", help="default: the server's main room")
    parser.add_argument("--matches", type=int, help="leave after this many")
    parser.add_argument("--token", help="from the organiser of a tournament")
    args = parser.parse_args()
    join = {"type": "join", "name": args.name, "room": args.room, "matches": args.matches}
    join |= {"token": args.token, "all_moves": True}

    if args.server is None:
        play(sys.stdin, sys.stdout, join)
        return
    host, _, port = args.server.removeprefix("tcp://").rpartition(":")
    if not port.isdigit():
        parser.error("give the server as HOST:PORT, such as localhost:7878")
    try:
        with socket.create_connection((host.strip("[]"), int(port))) as connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            reader = connection.makefile("r", encoding="utf-8")
            play(reader, connection.makefile("w", encoding="utf-8"), join)
    except OSError as error:
        sys.exit(f"{args.server}: {error}")


if __name__ == "__main__":
    main()
