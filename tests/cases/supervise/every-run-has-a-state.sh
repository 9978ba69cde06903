#!/bin/bash
# Runs in the foreground have states too, even one whose wsfs is killed, and list --watch follows them.
# shellcheck source=tests/cases/sandbox/lib.sh
source "${CASE_LIB%/*}/sandbox/lib.sh"
# shellcheck source=tests/cases/supervise/lib.sh
source "${CASE_LIB%/*}/supervise/lib.sh"
new_repo
wsfs fork a >/dev/null
wsfs fork b >/dev/null
same '["idle",null,null,[]]' "$(field a '[.state, .exit_status, .task, .ports]')" "before any run"
exits 0 wsfs wait a
exits 2 wsfs wait nobody
exits 2 wsfs wait a --timeout soon
echo new >"$(wsfs path b)/file"
same string "$(field b '.active | type')" "after a write"

wsfs list --watch >"$T/watched" &
wsfs run a -- sh -c $'true \e[2J'
await grep -E '^a .* done ' "$T/watched"
absent $'\e' "$T/watched"
exits 5 wsfs run b -- sh -c 'exit 5'
await grep -E '^b .* failed:5 ' "$T/watched"
exits 5 wsfs wait a b

# shellcheck disable=SC2016 # for the notifier's shell
git config wsfs.notify 'echo "$WSFS_NAME $WSFS_STATE [$WSFS_EXIT_STATUS]" >>'"$T/told"
wsfs run a -- sleep 600 &
await is a working
wsfs run a -- true
same "working sleep 600" "$(field a '"\(.state) \(.task)"')" "after a short run beside it"
wsfs run b -d -- sh -c 'echo so far; sleep 600'
await printed b "so far"
for name in a b; do
	kill -KILL "$(field $name '.running[0].pid')"
	exits 125 wsfs wait $name
	same "failed null" "$(field $name '"\(.state) \(.exit_status)"')" "$name, once killed"
done
printed b "so far"
await test -s "$T/told"
same "b failed []" "$(<"$T/told")" "the notices"
