# A newer wsfs replaces the daemon. One that cannot talk to it says so, and can stop it. A store of
# a newer format is not touched.
source "${CASE_LIB%/*}/survive/lib.sh"
need sqlite3 python3
new_repo
W=$(wsfs fork a)
echo work >"$W/new"
newer=$(as_version 9.1.0-0)
exits 0 "$newer" list
same work "$(cat "$W/new")" "the work, under the new daemon"
for command in list restart; do
	exits 2 wsfs $command
	grep -q "wsfs stop" "$T/out" || fail "$command says: $(cat "$T/out")"
done
wsfs stop
same work "$(cat "$(wsfs path a)/new")" "the work, under the old daemon again"
"$newer" stop

sqlite3 .git/wsfs/journal.db 'pragma user_version = 1000'
state() { find .git/wsfs -type f -printf '%p %s %T@\n' | sort; }
before=$(state)
for command in list "fork b" "path a" gc fsck; do
	# shellcheck disable=SC2086 # a command and its argument
	exits 2 wsfs $command
	grep -q "format version 1000" "$T/out" || fail "$command says: $(cat "$T/out")"
done
same "$before" "$(state)" "the store's files"
