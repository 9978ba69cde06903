#!/bin/bash
# While nothing is mounted, a workspace's path refuses writes. What lands there all the same, as
# root's does, is set aside and named. rm gives the place back.
source "${CASE_LIB%/*}/survive/lib.sh"
new_repo
mkdir -m 755 "$T/chosen"
declare -A paths=([a]=$(wsfs fork a) [b]=$(wsfs fork b --at "$T/chosen") [c]=$(wsfs fork c --at "$T/made"))
reboot() {
	DEATH=both kill_daemon
	for path in "${paths[@]}"; do fusermount3 -uz "$path"; done
}
round=0
for ending in "wsfs stop" reboot; do
	$ending
	round=$((round + 1))
	for name in a b c; do
		path=${paths[$name]}
		if [ "$EUID" != 0 ]; then
			exits 1 mkdir -p "$path/lib"
			chmod u+w "$path"
		fi
		mkdir "$path/lib"
		echo "stray $round" >"$path/lib/new"
		[ "$EUID" = 0 ] || chmod u-w "$path"
		exits 0 wsfs path $name
		grep -qF "$path.moved-$round" "$T/out" || fail "it says: $(cat "$T/out")"
		same "stray $round" "$(cat "$path.moved-$round/lib/new")" "what was set aside"
		same "README src" "$(cd "$path" && echo *)" "the files of $name"
	done
done

wsfs stop
chmod u+w "$T/chosen"
touch "$T/chosen/mine"
exits 2 wsfs path b
grep -q "not empty" "$T/out" || fail "it says: $(cat "$T/out")"
rm "$T/chosen/mine"
wsfs path b
wsfs rm a b c
[ ! -e "${paths[a]}" ] && [ ! -e "$T/made" ] || fail "a mount point is left"
same 755 "$(stat -c %a "$T/chosen")" "the mode of the user's own directory"
