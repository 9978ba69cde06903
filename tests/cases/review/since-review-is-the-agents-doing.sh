#!/bin/bash
# diff --since-review has what the agent changed since, and nothing that an update, a merge or their undoing did.
source "$CASE_LIB"
new_repo
W=$(wsfs fork a)
news() { wsfs diff a --since-review -U0 2>/dev/null | sed -n '/^[-+][^-+]/p' | xargs; }
sed -i 's/^10$/ten/; s/^30$/thirty/' "$W/src/a.txt"
same "-10 +ten -30 +thirty" "$(news)" "before any review"
printf '.venv/\n' >>"$W/.gitignore"
mkdir "$W/.venv" && echo x >"$W/.venv/lib"
echo more >>"$W/README"
steps=$(wsfs log a --json)
wsfs review a --seen -- src .gitignore
same +more "$(news)" "after a review of some paths"
wsfs review a --seen
exits 0 wsfs diff a --since-review --quiet
same "$steps" "$(wsfs log a --json)" "the log"
exits 2 wsfs diff a a --since-review

sed -i 's/^20$/twenty/' "$W/src/a.txt"
sed -i 's/^1$/host/' src/a.txt && commit host
wsfs update a
same "-20 +twenty" "$(news)" "after an update of the same file"
wsfs undo a
same "-20 +twenty" "$(news)" "after the update is undone"
git mv src/a.txt src/b.txt && commit rename
wsfs update a
same "-20 +twenty" "$(news)" "after an update that renames"

sed -i 's/^10$/TEN/' src/b.txt && commit collide
exits 1 wsfs update a --markers
sed -i '/^[<=>]\{7\}/d; /^ten$/d; s/^TEN$/both/' "$W/src/b.txt"
same "-TEN +both -20 +twenty" "$(news)" "after a conflict is resolved"
git -C "$W" add -A
wsfs review a --seen
sed -i 's/^thirty$/30/' "$W/src/b.txt"
same "-thirty +30" "$(news)" "after the agent takes reviewed work back"

wsfs review a --seen
wsfs merge a -- README
same "" "$(news)" "after a merge"
git checkout -q README
wsfs update a
same "" "$(news)" "after an update takes merged work out"
git config wsfs.keep 0
wsfs gc
kill_daemon
echo last >>"$(wsfs path a)/README"
same +last "$(news)" "after gc and a crash"
