# Statuses and JSON of run, try, approve and kill, and of what they add to list and log.
# shellcheck disable=SC2016 # for the shell in the sandbox
source "${CASE_LIB%/*}/interface/lib.sh"
need curl
new_repo

status "run of a command that succeeds" run a -- sh -c 'echo "$WSFS_NAME"'
prints "run of a command that succeeds" "its output, with WSFS_NAME set" a
for code in 1 2 7; do status "run of a command that exits $code" run a -- sh -c "exit $code"; done
status "run of a command that SIGTERM ends" run a -- sh -c 'kill -TERM $$'
status "run of a missing command" run a -- no-such-command
status "run of a file that is not executable" run a -- ./README
status "run without a command" run a
status "run with a bad rule" run a --allow-host 'no such rule' -- true
for name in claude codex gemini aider; do
	status "run --agent $name" run a --agent $name -- true
done
mkdir "$T/bin"
printf '#!/bin/sh\necho %s\n' "'{\"registry\": \"http://localhost:1\"}'" >"$T/bin/npm"
printf '#!/bin/sh\necho off\necho off\n' >"$T/bin/go"
chmod +x "$T"/bin/*
for name in npm pip go; do
	PATH=$T/bin:$PATH status "run --registry $name" run a --registry $name -- true
done

json "try" try one -n 2 -- sh -c 'echo x >new; exit $((WSFS_INDEX - 1))'
json "try --check" try two -n 2 --check 'rm 1 || exit 3' -- sh -c 'touch $WSFS_INDEX'
wsfs log two-1 --json | jq 'map({kind})' | shape "log after try"
status "try where none passes, as text" try three -n 1 -- false
status "try --timeout" try four -n 1 --timeout 1s --json -- sleep 600
jq 'map({result, passed})' "$T/stdout" | shape "try --timeout"
status "try without a count" try five -- true

# This bwrap passes the trial that comes before the forks, and fails after them.
mkdir "$T/fickle"
printf '#!/bin/sh\nls "%s"/*/late-1 >/dev/null 2>&1 || exec "%s" "$@"\nexit 1\n' \
	"$WSFS_MOUNTS" "$(command -v bwrap)" >"$T/fickle/bwrap"
chmod +x "$T/fickle/bwrap"
PATH=$T/fickle:$PATH json "try whose sandbox does not start" try late -n 1 -- true

serve api
git config wsfs.net.ask "$ADDRESS"
both "approve with nothing waiting" approve --list
status "approve of an unknown request" approve 0123abcd
wsfs run net --env no_proxy= -- sh -c 'curl -sm 60 "$0/1"; curl -sm 60 "$0/2"; exec sleep 600' \
	"http://$ADDRESS" >/dev/null 2>&1 &
await '.[0].path == "/1"' approve --list
both "approve --list" approve --list
json "approve" approve "$(jq -r '.[0].id' "$T/stdout")"
await '.[0].path == "/2"' approve --list
json "approve --deny" approve --deny "$(wsfs approve --json | jq -r '.[0].id')"
await 'any(.refused != []) and any(.requests != [])' log net
wsfs list --json | jq 'map(select(.name == "net") | {running})' | shape "list during a run"
json "rm during a run" rm net
json "kill" kill net
wait $! || true
both "kill with nothing running" kill net
status "kill of an unknown workspace" kill missing
json "log of requests" log net
compare
