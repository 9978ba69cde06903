#!/bin/bash
# The daemon and its successors shed what they may of their starter's limits, and name the rest.
source "${CASE_LIB%/*}/survive/lib.sh"
new_repo
(
	umask 777
	mkdir -m 700 .git/wsfs
	ulimit -S -t 100 -n 100 -s 512
	ulimit -f 1000000
	taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" nice -n 5 ionice -c 3 wsfs list
)
W=$(wsfs fork a)
limit() { awk -F '  +' -v name="Max $1" '$1 == name { print $2 }' "/proc/$pid/limits"; }
field() { grep "^$1:" "/proc/$2/status" | cut -f2; }
for _ in first successor; do
	pid=$(daemon)
	said=$(wsfs doctor --json | jq -r '.checks[] | select(.name == "limits") | .detail')
	same "$(ulimit -H -t) $(ulimit -H -n) 0077" "$(limit "cpu time") $(limit "open files") $(field Umask "$pid")" "its limits"
	[ "$(limit "stack size")" -ge $((8 << 20)) ] || fail "its stack is small"
	[[ $(ionice -p "$pid") != idle ]] || fail "its disk priority is idle"
	[ "$(nproc)" = 1 ] || [[ $(field Cpus_allowed_list "$pid") = *[-,]* ]] || fail "it has one processor"
	# Whether it may shed these two depends on its capabilities.
	for kept in "file size:$(limit "file size" | grep -v unlimited || :)" "niceness:$(ps -o ni= -p "$pid" | grep '^ *[1-9]' || :)"; do
		if [ "${kept#*:}" ]; then
			[[ $said = *"${kept%:*}"* ]] && logged 1 "cannot shed.*${kept%:*}" || fail "no word of the ${kept%:*}: $said"
		else
			[[ $said != *"${kept%:*}"* ]] || fail "doctor names the ${kept%:*}, which is shed"
		fi
	done
	[ "$EUID" = 0 ] || [[ $said = *"file size"*niceness* ]] || fail "doctor says: $said"
	kill_daemon
	echo work >>"$W/README"
done
