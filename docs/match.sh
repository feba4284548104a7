#!/bin/sh
# Makes docs/match.svg, in about a minute: four bots play a seeded match, and one round is drawn.
# STACKBOUT names the program, if it is not on the PATH.
set -eu
stackbout=${STACKBOUT:-stackbout}
work=$(mktemp -d)
server=
trap 'kill $server 2>/dev/null || true; rm -rf "$work"' EXIT
echo 'stackbout = 1' >"$work/config.toml"
: >"$work/said"
set -- "$stackbout" --config "$work/config.toml"

# The speed cap changes no placement. It makes the clock and the rates those of a watchable match.
"$@" serve --listen 127.0.0.1:0 --seed 4 --players 4 --matches 1 --previews 3 --bot-speed 2 \
    --max-pieces 80 --record "$work/games" >"$work/said" &
server=$!
until address=$(sed -n 's/^listening on //p' "$work/said") && [ -n "$address" ]; do
    kill -0 $server
    sleep 0.1
done

for bot in bcts casual dellacherie fahey; do
    "$@" bot $bot --connect "$address" >/dev/null &
done
wait

"$@" replay "$work/games" --round 70 --picture "$work/match.svg"
mv "$work/match.svg" "$(dirname "$0")/match.svg"
