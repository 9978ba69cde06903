# shellcheck shell=bash
# Sourced by every case. A case is one situation from real use, as a script that exits 0 when wsfs
# does the right thing. It needs wsfs on PATH and touches only its own scratch folder.
set -Eeuo pipefail

T=$(mktemp -d)
export HOME=$T/home XDG_STATE_HOME=$T/home/state XDG_CONFIG_HOME=$T/home/config WSFS_MOUNTS=$T/mnt
export GIT_CONFIG_NOSYSTEM=1 LC_ALL=C.UTF-8 WSFS_CGROUP=keep
# shellcheck disable=SC2046 # one word for each variable
unset $(git rev-parse --local-env-vars) GIT_CONFIG_GLOBAL
mkdir -p "$HOME" "$WSFS_MOUNTS"
git config --global user.name Test
git config --global user.email test@example.com
git config --global init.defaultBranch main
git config --global protocol.file.allow always
REPO=$T/repo
REPOS=()

# Every process that the case starts inherits this, so that none outlives it.
export CASE_MARK=$T

# Sanitizer reports go to files, since a case may discard stderr or expect a command to fail. gcc's
# UBSan beside ASan ignores log_path, so it aborts instead, and ASan reports that, as it does a
# failed assertion.
REPORTS=$T/.reports
mkdir "$REPORTS"
export ASAN_OPTIONS=handle_abort=1:log_path=$REPORTS/asan${ASAN_OPTIONS:+:$ASAN_OPTIONS}
export UBSAN_OPTIONS=halt_on_error=1:abort_on_error=1:print_stacktrace=1:log_path=$REPORTS/ubsan
export TSAN_OPTIONS=second_deadlock_stack=1:log_path=$REPORTS/tsan${TSAN_OPTIONS:+:$TSAN_OPTIONS}
REPORTED='(ERROR|WARNING|FATAL|SUMMARY): [A-Za-z]+Sanitizer|: runtime error: '

end_processes() {
	local repo pid mount stuck=0
	for pid in $(jobs -p); do kill "$pid" 2>/dev/null; done
	for repo in "${REPOS[@]}"; do
		timeout 30 wsfs -C "$repo" stop >/dev/null 2>&1
		[ $? != 124 ] || { echo "FAIL: 'wsfs stop' hangs in $repo"; stuck=1; }
	done
	export -n CASE_MARK
	for pid in $(timeout 5 grep -lszxF "CASE_MARK=$T" /proc/[0-9]*/environ | cut -d/ -f3); do
		kill -9 "$pid" 2>/dev/null
	done
	findmnt -rn -o TARGET | grep "^$T/" | sort -r | while read -r mount; do
		mount=$(printf %b "$mount")
		fusermount3 -uz "$mount" 2>/dev/null || umount -l "$mount"
	done
	return $stuck
}

# Prints the reports, and the daemons' logs if they hold one or the case has failed anyway.
check_reports() {
	local status=$1 file clean=0
	while IFS= read -rd '' file; do
		if grep -aqE "$REPORTED" "$file"; then
			head -n 80 "$file"
			echo "FAIL: $(grep -aE "$REPORTED" "$file" | tail -n1)"
			clean=1
		elif [ "$status" != 0 ] && [ "$file" != "$T/out" ]; then
			tail -n 10 "$file" | sed 's/^/daemon: /'
		fi
	done < <(find "$T" -xdev -type f -size +0 \
		\( -path "$REPORTS/*" -o -path '*/wsfs/log' -o -path "$T/out" \) -print0 2>/dev/null)
	return $clean
}

cleanup() {
	local status=$?
	set +e
	trap - ERR
	trap '' TERM
	cd /
	end_processes || status=1
	chmod -R u+rwX "$T" 2>/dev/null
	check_reports "$status" || status=1
	rm -rf --one-file-system "$T"
	exit "$status"
}
trap cleanup EXIT
trap 'echo "FAIL: no answer in time: $BASH_COMMAND"; exit 124' TERM
trap 'echo "FAIL: line $LINENO: $BASH_COMMAND" >&2' ERR

fail() { echo "FAIL: $*"; exit 1; }
need() {
	local tool
	for tool; do command -v "$tool" >/dev/null || fail "needs $tool; scripts/test installs it"; done
}

# use_repo DIR: work in a repository that the case made itself.
use_repo() { cd "$1"; REPOS+=("$PWD"); }

# new_repo [git init options]: a repository at $REPO with one commit, and the shell inside it.
new_repo() {
	git init -q "$@" "$REPO"
	use_repo "$REPO"
	mkdir src
	seq 1 40 >src/a.txt
	echo hello >README
	printf '.env\nnode_modules/\nbuild/\n' >.gitignore
	commit start
}
commit() { git add -A && git commit -qm "$1"; }

# same WANT GOT WHAT
same() { [ "$1" = "$2" ] || fail "$3: wanted '$1', got '$2'"; }

# exits STATUS COMMAND...: its stdout and stderr are left in $T/out.
exits() {
	local want=$1 got=0
	shift
	"$@" >"$T/out" 2>&1 || got=$?
	[ "$got" = "$want" ] || fail "'$*' exited $got, not $want: $(tail -n1 "$T/out")"
}

# json_true [OPTION...] FILTER [FILE]: as 'jq -e', but empty input fails too, which jq 1.6 passes.
json_true() { jq -e "$@" | grep .; }

# token PREFIX LENGTH: a made-up credential, new each time.
token() { printf %s "$1"; head -c 2048 /dev/urandom | tr -dc A-Za-z0-9 | cut -c "1-$2"; }

# absent TEXT PATH...: no file under the paths holds the text. The daemon's temporary files may go
# during a search, which then begins again.
absent() {
	local text=$1 status _
	shift
	for _ in {1..20}; do
		status=0
		LC_MESSAGES=C grep -rlaF -e "$text" "$@" >"$T/found" 2>&1 || status=$?
		if [ "$status" != 2 ] || grep -qv '^grep: .*: No such file or directory$' "$T/found"; then break; fi
		sleep 0.1
	done
	[ "$status" = 1 ] || fail "holds the secret, or cannot be read: $(head -n1 "$T/found")"
}

# absent_from_git TEXT DIR: no object that git can reach from DIR holds the text.
absent_from_git() {
	git -C "$2" cat-file --batch-all-objects --batch >"$T/objects" || fail "git cannot read its objects in $2"
	absent "$1" "$T/objects"
}

# serve NAME [LOOPBACK_ADDRESS]: starts echo-server.py and sets ADDRESS. Its requests are in $T/NAME.log.
serve() {
	touch "$T/$1.log"
	python3 "$(dirname "$CASE_LIB")/echo-server.py" "$T/$1" "${2:-127.0.0.1}" 2>/dev/null &
	until [ -s "$T/$1.port" ]; do
		kill -0 $! 2>/dev/null || fail "the echo server did not start"
		sleep 0.05
	done
	# shellcheck disable=SC2034
	ADDRESS=${2:-127.0.0.1}:$(<"$T/$1.port")
}

# own_network: sets OFFLINE, the words that run a command as this user in a network with nothing but
# loopback. A daemon cannot mount from in there, so this starts the current repository's.
OFFLINE=()
own_network() {
	local make=() enter=()
	[ "$EUID" = 0 ] || make=(--map-current-user --keep-caps) enter=(--user --preserve-credentials)
	wsfs fork keeps-the-daemon >/dev/null 2>&1
	unshare "${make[@]}" --net sh -c "ip link set lo up && touch '$T/network' && exec setpriv --ambient-caps -all sleep infinity" &
	until [ -e "$T/network" ]; do
		kill -0 $! 2>/dev/null || fail "cannot make a network"
		sleep 0.02
	done
	# shellcheck disable=SC2034 # the cases use it
	OFFLINE=(nsenter --target $! --net "${enter[@]}")
}

# kill_daemon: as a crash would end it. With DEATH=both its keeper dies too, and only the disk is left.
kill_daemon() {
	local pid keeper
	read -r pid keeper <<<"$(wsfs doctor --json | jq -r '"\(.daemon_pid) \(.keeper_pid)"')"
	[ "$pid" -gt 1 ] || fail "there is no daemon to kill"
	[ "${DEATH:-}" != both ] || { kill -STOP "$pid" "$keeper" && kill -9 "$keeper"; }
	kill -9 "$pid"
	while [ -e "/proc/$pid/fd/0" ]; do sleep 0.01; done
	while [ "${DEATH:-}" = both ] && [ -e "/proc/$keeper/fd/0" ]; do sleep 0.01; done
}

command -v wsfs >/dev/null || fail "wsfs is not on PATH"
