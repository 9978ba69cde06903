#!/bin/bash
# No rule or forward leads a sandbox to the page's port: not in another repository, and not in a run
# that began before the server.
source "${CASE_LIB%/*}/page/lib.sh"
new_repo
start earlier
server=$!
allow "$ADDRESS"
allow "localhost:$PORT"
W=$(wsfs fork a)
wsfs run a --forward "7000:$ADDRESS" -- sh -c 'try() { curl -s -o /dev/null -w "%{http_code} " 127.0.0.1:7000; }
	try; touch tried; until [ -e again ]; do sleep 0.05; done; try' >"$T/forwarded" 2>/dev/null &
run=$!
await test -e "$W/tried"
kill $server && wait $server || true

git init -q "$T/other"
use_repo "$T/other"
start_ui --no-open --port "$PORT"
cd "$REPO"
touch "$W/again"
wait $run || true
same "200 000 " "$(<"$T/forwarded")" "a forward from before"

for forward in "$PORT" "7000:localhost:$PORT" "7000:0.0.0.0:$PORT" "7000:[::ffff:127.0.0.1]:$PORT"; do
	exits 125 wsfs run a --forward "$forward" -- true
	has "wsfs ui" "--forward $forward" <"$T/out"
done
# shellcheck disable=SC2016
inside 'get http://$ADDRESS/; get "http://localhost:${ADDRESS#*:}/"; get -p http://$ADDRESS/ || true' >"$T/said" 2>&1
absent "<html" "$T/said"
same 3 "$(wsfs log a --json | jq '[.[].refused[] | select(contains("wsfs ui"))] | length')" "refusals"
stop_ui
exits 125 wsfs run a --forward "$PORT" -- true
absent "wsfs ui" "$T/out"
