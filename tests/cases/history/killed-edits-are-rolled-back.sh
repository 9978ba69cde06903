#!/bin/bash
# An update, undo or restore that is killed at any write is rolled back whole by the next command.
source "$(dirname "$CASE_LIB")/history/lib.sh"
need strace
new_repo
mkdir build
seq 3 | tee build/{1,2} >/dev/null
work_in a
inside add mine
state() { (cd "$W" && find . -path ./.git -prune -o -printf '%p %m\n' | sort && grep -r --exclude-dir=.git . . | sort && git rev-parse HEAD && git status -s) && changes; }
git rm -q README
set_line 5 user
mkdir new
echo new >new/file
commit user
echo rebuilt >build/1

# survives ARGUMENTS...: kills the command at each of its renames and removals in turn.
survives() {
	local before call=1 status
	before=$(state)
	for (( ; ; call++)); do
		status=0
		ASAN_OPTIONS=detect_leaks=0 strace -o /dev/null -e trace=unlinkat,renameat,renameat2 \
			-e "inject=$calls:signal=KILL:when=$call" wsfs "$@" >/dev/null 2>&1 || status=$?
		[ $status != 0 ] || break
		wsfs list >/dev/null 2>"$T/out"
		grep -q 'rolled back' "$T/out" && rolled=$((rolled + 1))
		[ "$before" = "$(state)" ] || ! grep -q 'rolled back' "$T/out" || fail "after kill $call of '$*': $(diff <(echo "$before") <(state))"
		[ "$before" = "$(state)" ] || break
	done
	[ "$before" != "$(state)" ] || fail "'$*' did nothing in the end"
}
calls=unlinkat,renameat,renameat2 rolled=0
survives update a
same user "$(sed -n 5p "$W/src/a.txt")" "the updated line"
inside git merge-base --is-ancestor main HEAD
survives restore a@base
[ "$rolled" -ge 6 ] || fail "only $rolled kills were rolled back"
