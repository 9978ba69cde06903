#!/bin/bash
# An agent works while its request or its tool lasts, and waits beside its server. Each change is told once.
# timeout: 240
# shellcheck source=tests/cases/sandbox/lib.sh
source "${CASE_LIB%/*}/sandbox/lib.sh"
# shellcheck source=tests/cases/supervise/lib.sh
source "${CASE_LIB%/*}/supervise/lib.sh"
new_repo
cat >"$T/model.py" <<'END'
import os, sys, time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.send_response(200)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"o")
        while os.path.exists(sys.argv[1]):
            time.sleep(0.05)
        self.wfile.write(b"k")
server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
END
python3 "$T/model.py" "$T/hold" >"$T/port" 2>/dev/null &
await test -s "$T/port"
host=127.0.0.1:$(<"$T/port")
cat >agent <<END
ask() { curl -sN --noproxy '' -d '' http://$host/\${1:-v1/messages}; }
sh -c 'while sleep 0.2; do date >>server.log; done' &
ask
while read -r line; do
	case \$line in
	tool) ask; sh -c 'until [ -e go ]; do sleep 0.1; done'; ask ;;
	deploy) ask deploy ;;
	quit) exit 4 ;;
	*) wsfs mark --turn "\$line"; ask ;;
	esac
done
END
git config wsfs.net.allow "POST $host/v1/messages"
git config wsfs.net.ask "POST $host/deploy"
# shellcheck disable=SC2016 # for the notifier's shell
git config wsfs.notify 'echo "$WSFS_NAME $WSFS_STATE $WSFS_WAITS_FOR$WSFS_EXIT_STATUS $WSFS_TASK" >>'"$T/told"

touch "$T/hold"
wsfs run a -d -- sh agent
wsfs run plain -d -- sleep 600
await printed a o
exits 124 wsfs wait --idle --any --timeout 4 a plain
rm "$T/hold"
exits 0 wsfs wait --idle --any --timeout 60 plain a
same "a waiting" "$(<"$T/out")" "who waits"
exits 9 wsfs run a -- sh -c 'exit 9'
same "waiting prompt null sh agent" "$(field a '"\(.state) \(.waits_for) \(.exit_status) \(.task)"')" "after a short run"

wsfs send a tool
exits 124 wsfs wait --idle --timeout 13 a
touch "$(wsfs path a)/go"
prompt="\$(touch $T/hacked)"
wsfs send a "$prompt"
wsfs wait --idle --timeout 60 a
await lines "$T/told" 2
wsfs send a deploy
await lines "$T/told" 3
wsfs list | grep '^a ' | has waiting:approve "the table"
wsfs send a quit
wsfs approve "$(wsfs approve --json | jq -r '.[0].id')"
exits 4 wsfs wait a plain --any
await lines "$T/told" 4
same "a waiting prompt sh agent
a waiting prompt $prompt
a waiting approval $prompt
a failed 4 $prompt" "$(<"$T/told")" "the notices"
[ ! -e "$T/hacked" ] || fail "the prompt was run"
wsfs kill plain
