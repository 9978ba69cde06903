#!/bin/bash
# A detached run outlives its terminal, can be joined from the user's tmux, and leaves its output.
# shellcheck source=tests/cases/sandbox/lib.sh
source "${CASE_LIB%/*}/sandbox/lib.sh"
# shellcheck source=tests/cases/supervise/lib.sh
source "${CASE_LIB%/*}/supervise/lib.sh"
export REPO
REPO=$T/$(printf 'deep #{x} %.0s' {1..12})
new_repo
echo 'set -g exit-unattached on' >"$HOME/.tmux.conf"
cat >talk.sh <<'END'
seq 300
while read -r line; do echo "got <$line>"; [ "$line" != bye ] || exit 7; done
END
own_tmux new-session -d -s first "echo \$\$ >$T/shell; wsfs run a -d -- sh talk.sh && touch $T/started; sleep 600"
await test -e "$T/started"
kill -KILL -- "-$(<"$T/shell")"
await printed a 300
exits 125 wsfs run a -d -- true
has "has a detached run already" "a second one" <"$T/out"

for name in one two; do
	own_tmux new-session -d -s $name "wsfs attach a; echo left with \$?; sleep 600"
	await on_screen $name "leaves it running"
done
own_tmux send-keys -t one hello Enter
await on_screen two "got <hello>"
own_tmux send-keys -t one "C-\\"
await on_screen one "left with 0"
same working "$(field a .state)" "after leaving"

wsfs send a bye
exits 7 wsfs wait a
await on_screen two "has ended with status 7"
wsfs stop
same "1 got <bye> 7 false" "$(wsfs attach a --json | jq -r '(.output | split("\n")) as $l | "\($l[0]) \($l[-2]) \(.exit_status) \(.running)"')" "what it left"
exits 2 wsfs send a more
has "has no detached run" "send after the end" <"$T/out"
