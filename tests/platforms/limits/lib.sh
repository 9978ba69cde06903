# shellcheck shell=bash
# For cases under tests/platforms/limits/boot, where control groups of version 2 may be changed.
source "$(dirname "$CASE_LIB")/far/lib.sh"

# limits_hold [OPTION...]
limits_hold() {
	exits 0 wsfs run a "$@" --memory 60m -- sh -c 'head -c 20M /dev/zero | tail -n1 >/dev/null'
	exits 0 wsfs run a "$@" --memory 60m -- sh -c 'head -c 200M /dev/zero | tail -n1 >/dev/null; echo "ended $?"'
	said "ended 137"
	[ $# != 0 ] || said "1 process was ended for passing --memory"

	exits 0 wsfs run a "$@" --pids 12 -- python3 -c '
import subprocess
children = []
try:
    while len(children) < 40:
        children.append(subprocess.Popen(["sleep", "999"]))
except BlockingIOError:
    print("children", len(children))'
	said "^children 11$"

	# shellcheck disable=SC2016
	exits 0 wsfs run a "$@" --cpus 0.25 -- sh -c 'timeout 5 sh -c "while :; do :; done"
		group=$(find /sys/fs/cgroup -type d -name "wsfs-run-*" -exec grep -l "populated 1" {}/cgroup.events \;)
		cat "${group%/*}/cpu.max" "${group%/*}/cpu.stat"'
	said "^25000 100000$"
	said "^nr_throttled [1-9]"
}
