#!/usr/bin/env bash
# Times each page of the site on a ladder's folder, such as one that `stackbout bench ladder` has made:
#   bash benches/site.sh DIR [PROGRAM [FLAG...]]
# The flags go to `serve`: give it the ladder's rules, if they are not the default.
# Each request is a new connection. It needs curl and python3.
set -euo pipefail
dir=${1:?give the folder of a ladder}
program=${2:-target/release/stackbout}
repeats=21

coproc server {
    exec "$program" serve --ladder "$dir" --listen 127.0.0.1:0 --web 127.0.0.1:0 --no-record --sign-up \
        --cpu-share 0 --request-rate 1000000 --connection-rate 1000000 --log warn "${@:3}"
}
trap 'kill $server_PID' EXIT
read -r _ <&"${server[0]}"
read -r _ _ site <&"${server[0]}"

# The value of a Python expression about an answer of the API, which is `it`.
api() { curl -sf "$site/api/$1" | python3 -c "import json, sys, urllib.parse; it = json.load(sys.stdin); print($2)"; }
total=$(api standings 'it["total"]')
busiest=$(api 'standings?limit=500' 'urllib.parse.quote(max(it["standings"], key=lambda s: s["games"])["name"], safe="")')
worst=$(api "standings?offset=$((total - 1))" 'urllib.parse.quote(it["standings"][0]["name"], safe="")')
person=$(api 'standings?limit=500' 'next(s["name"] for s in it["standings"] if s["kind"] == "person")')
newest=$(api matches 'it["matches"][0]["id"]')
link=$("$program" ladder link --dir "$dir" -- "$person" | grep -o '/login/[[:alnum:]_-]*')
cookie=$(curl -sf -X POST -o /dev/null -w '%header{set-cookie}' "$site$link")

pages=(
    / /standings "/standings?page=$(((total + 49) / 50))" /imitators "/players/$busiest" "/players/$worst"
    /matches /matches?before=100 "/matches?player=$busiest" "/matches/$newest" /matches/1
    /rooms /rooms/main /bots /api /login /signup /account
    /api/tables /api/standings "/api/standings?offset=$((total - 1))" /api/standings?limit=500 /api/opponents
    "/api/players/$busiest" /api/matches "/api/matches?player=$busiest&limit=500" "/api/matches/$newest" /api/rooms
)
if [[ $(api "matches/$newest" 'it["recorded"]') == True ]]; then
    pages+=("/matches/$newest/replay" "/api/matches/$newest/recording")
fi
echo "$total players, $newest matches; milliseconds"
printf '%8s %8s %8s  %s\n' first median worst page
for page in "${pages[@]}"; do
    times=$(for _ in $(seq $repeats); do
        curl -sSf -b "${cookie%%;*}" -o /dev/null -w '%{time_total}\n' "$site$page" || exit
    done)
    sort -g <<<"$times" | awk -v first="${times%%$'\n'*}" -v page="$page" '{ ms[NR] = 1000 * $1 }
        END { printf "%8.1f %8.1f %8.1f  %s\n", 1000 * first, ms[(NR + 1) / 2], ms[NR], page }'
done
