#!/bin/bash
# A comment follows edits, moves and renames, says when its lines are gone, and outlives undo, restore, gc and a crash.
source "$CASE_LIB"
need jq
new_repo
W=$(wsfs fork a)
where() { wsfs comments a --json | jq -r --arg text "$1" '.[] | select(.text == $text) | "\(.path) \(.line) \(.end_line) \(.state)"'; }
wsfs comment a src/a.txt:10 one
(cd "$W/src" && wsfs comment a.txt:20-22 range)
wsfs comment a README file
wsfs comment a whole
same "null null null current" "$(where whole)" "a comment on the whole"
same "[]" "$(wsfs log a --json | jq -c .)" "the log"
exits 0 wsfs diff a --quiet

sed -i '1i top' "$W/src/a.txt"
same "src/a.txt 11 11 current" "$(where one)" "after an insertion above"
sed -i '/^21$/a within' "$W/src/a.txt"
same "src/a.txt 21 24 changed" "$(where range)" "after an insertion within"
sed -i '/^10$/d; $a 10' "$W/src/a.txt"
same "src/a.txt 42 42 current" "$(where one)" "after a cut and paste"
mv "$W/src" "$W/lib"
same "lib/a.txt 42 42 current" "$(where one)" "after a rename"
same "$(wsfs comments a --json | jq -c .)" "$(wsfs run a -- wsfs comments --json | jq -c .)" "what the agent reads"
sed -i '$d' "$W/lib/a.txt"
same "lib/a.txt null null gone" "$(where one)" "after a deletion"
mv "$W/README" "$W/NOTES" && echo unlike >"$W/NOTES"
same "NOTES null null current" "$(where file)" "after a move and a rewrite"
rm "$W/NOTES"
wsfs comments a >"$T/text"
grep -A1 'lib/a.txt (the lines are gone)' "$T/text" | grep -qx '  > 10' || fail "the text: $(cat "$T/text")"
grep -q 'README (the file is gone)' "$T/text" || fail "the text: $(cat "$T/text")"

wsfs undo a
same 4 "$(wsfs comments a --json | jq length)" "comments after an undo"
wsfs restore a@base
git config wsfs.keep 0
wsfs gc
kill_daemon
same "src/a.txt 20 22 current" "$(where range)" "after a restore, gc and a crash"
sed -i 's/^10$/ten/' "$(wsfs path a)/src/a.txt"
same "src/a.txt 10 10 changed" "$(where one)" "after an edit"
seq -3 0 | cat - src/a.txt >"$T/a" && mv "$T/a" src/a.txt
wsfs update a
same "src/a.txt 24 26 current" "$(where range)" "after an update"

wsfs comments --resolve "$(wsfs comments --json | jq -r '.[0].id')"
same "range file whole" "$(wsfs comments a --json | jq -r '.[].text' | xargs)" "the open ones"
same true "$(wsfs comments a --all --json | jq '.[0].resolved')" "the resolved one"
exits 0 wsfs fsck

wsfs fork clean >/dev/null
wsfs comment clean README:1 remark
exits 0 wsfs rm clean
wsfs fork clean >/dev/null
same "[]" "$(wsfs comments clean --json | jq -c .)" "a new workspace of an old name"
