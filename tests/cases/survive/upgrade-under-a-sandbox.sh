#!/bin/bash
# A package replaces the program's file. A crash still finds the old one, the first command of the
# new one takes over, and a sandbox of the old one goes on with its requests and marks.
source "${CASE_LIB%/*}/survive/lib.sh"
need python3 curl
new_repo
serve api
install -D "$(command -v wsfs)" "$T/bin/wsfs"
W=$("$T/bin/wsfs" fork a)
"$T/bin/wsfs" run a --allow-host "$ADDRESS" -- sh -ec "curl -sf --noproxy '' http://$ADDRESS/first; touch ready
	until [ -e go ]; do sleep 0.05; done
	curl -sf --noproxy '' http://$ADDRESS/second; wsfs mark Later; touch late" >/dev/null &
eventually test -e "$W/ready"
number=$(grep -aoP '\x00\d+\.\d+\.\d+/\K\d(?=\x00)' "$T/bin/wsfs" | head -n1)
mv "$(as_version "9.0.0-$number")" "$T/bin/wsfs"
kill_daemon
same "$T/bin/wsfs (deleted)" "$(readlink "/proc/$(daemon)/exe")" "the program after a crash"

for n in 1 2 3; do
	"$T/bin/wsfs" list --names >"$T/list-$n" &
	lists[n]=$!
done
for n in 1 2 3; do wait "${lists[n]}" && same a "$(<"$T/list-$n")" "a new command's output"; done
same "$T/bin/wsfs" "$(readlink "/proc/$(daemon)/exe")" "the program after a new command"
same 1 "$(grep -c "hands over" .git/wsfs/log)" "the hand-overs"
touch "$W/go"
wait %2 || fail "the sandbox failed"
wsfs log a --all >"$T/log"
for text in /first /second Later; do grep -q $text "$T/log" || fail "the log lacks $text"; done
