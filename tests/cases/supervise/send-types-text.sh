#!/bin/bash
# send pastes its text as one piece, with no key in it, and then presses Enter.
# shellcheck source=tests/cases/sandbox/lib.sh
source "${CASE_LIB%/*}/sandbox/lib.sh"
# shellcheck source=tests/cases/supervise/lib.sh
source "${CASE_LIB%/*}/supervise/lib.sh"
new_repo
wsfs run a -d -- sh -c 'stty raw -echo; printf "\033[?2004hready"; cat >typed'
await printed a ready
typed=$(wsfs path a)/typed
holds() { [ "$(<"$typed")" = "$1" ]; }
wsfs send a -- $'-C-c Enter #{pid} ;\r\nsecond\tline \e[201~\x03;'
await grep -q $'~\r$' "$typed"
same $'\e[200~-C-c Enter #{pid} ;\rsecond\tline \\x1b[201~\\x03;\e[201~\r' "$(<"$typed")" "what was typed"

# Someone has scrolled back.
before=$(<"$typed")
tmux -S "$REPO"/.git/wsfs/private/*/tmux copy-mode
wsfs send a q
wsfs send a ""
await holds "$before"$'\e[200~q\e[201~\r\r'
wsfs kill a
