#!/bin/bash
# publish reaches a server that already runs, until the workspace's last run has ended.
source "${CASE_LIB%/*}/home/lib.sh"
new_repo
wsfs fork a >/dev/null
exits 2 wsfs publish a 0:3000
has "nothing runs" "with no run" <"$T/out"
in_background a 'python3 -m http.server -b 127.0.0.1 3000 >/dev/null 2>&1 & true'
port=$(wsfs publish a 0:3000 --json | json_true .port)
await curl -fs "127.0.0.1:$port/README"
same hello "$(curl -fsS "127.0.0.1:$port/README")" "the page"
exits 2 wsfs publish a "$port:3000"
has "in use" "a port that is taken" <"$T/out"
exits 2 wsfs publish a http
wsfs kill a
await sh -c "curl -s 127.0.0.1:$port; [ \$? = 7 ]"
