# The daemon stays while something is mounted, ends when idle, and any command clears a dead mount.
source "$CASE_LIB"
need jq
new_repo
daemon() { wsfs doctor --json | jq .daemon_pid; }
mounted() { findmnt -rn -o TARGET | grep -c "^$WSFS_MOUNTS/" || true; }
exits 0 wsfs stop
W=$(WSFS_IDLE=1s wsfs fork a)
echo work >"$W/new"
first=$(daemon)
sleep 3
same "$first" "$(daemon)" "the daemon, with a workspace mounted"
fusermount3 -u "$W"
until [ ! -e .git/wsfs/socket ]; do sleep 0.1; done
same work "$(cat "$(wsfs path a)/new")" "the work after an idle exit"

for command in list stop; do
	wsfs path a
	DEATH=both kill_daemon
	same 1 "$(mounted)" "mounts after the kill"
	wsfs $command
	same 0 "$(mounted)" "mounts after '$command'"
done

# From inside the dead mount, too.
cd "$(wsfs path a)"
DEATH=both kill_daemon
same "$W" "$(wsfs path a)" "the path, asked for from the dead mount"
cd "$W"
exits 1 wsfs rm a
echo more >>new
wsfs stop
cd "$REPO"
same $'work\nmore' "$(cat "$(wsfs path a)/new")" "the work after stopping a mount in use"

head -c 400000 /dev/zero >>.git/wsfs/log
until [ "$(stat -c %s .git/wsfs/log 2>/dev/null || echo 400000)" -lt 300000 ]; do sleep 0.1; done
