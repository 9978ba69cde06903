# shellcheck shell=bash
# What the cases about history share.
source "$CASE_LIB"

# work_in NAME: forks it if need be, and makes its mount $W.
work_in() { W=$(wsfs path "$1" 2>/dev/null || wsfs fork "$1"); }
# inside COMMAND...: runs it there.
inside() { (cd "$W" && "$@"); }
# set_line NUMBER TEXT: in src/a.txt of the current directory.
set_line() { sed -i "$1s/.*/$2/" src/a.txt; }
# add FILE: commits a new file that holds its name, under that name.
add() { echo "$1" >"$1" && git add "$1" && git commit -qm "$1"; }
changes() { wsfs diff "${1:-a}" --name-status --no-renames 2>/dev/null | xargs; }
subjects() { git log --format=%s "$@" | xargs -d '\n'; }
said() { grep -qe "$1" "$T/out" || fail "no '$1' in: $(cat "$T/out")"; }
