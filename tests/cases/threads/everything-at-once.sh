# Many writers and readers, with forks, snapshots, undo, diffs, gc and restarts at the same time.
# timeout: 600
source "$CASE_LIB"
new_repo
git config wsfs.keep 2s
W=$(wsfs fork a)
rounds=$((6 * ${SCALE:-1}))
writer() {
	local n=0
	mkdir "$W/w$1"
	while [ ! -e "$T/done" ]; do
		n=$((n + 1))
		seq "$n" $((n + 9000)) >"$W/w$1/draft"
		mv "$W/w$1/draft" "$W/w$1/$((n % 5))"
		sync "$W/w$1"
		seq "$n" $((n + 9000)) | cmp - "$W/w$1/$((n % 5))"
	done
}
# Every file that has its final name is whole.
whole() {
	local file first
	for file in "$1"/w*/[0-4]; do
		[ -e "$file" ] || continue
		read -r first <"$file"
		seq "$first" $((first + 9000)) | cmp - "$file"
	done
}
forker() {
	local n F
	for ((n = 0; n < rounds; n++)); do
		F=$(wsfs fork "f$n" --from "$(wsfs snapshot a)" 2>/dev/null)
		whole "$F"
		git -C "$F" status --porcelain >/dev/null
		wsfs rm --force "f$n"
	done
}
undoer() {
	local n U
	U=$(wsfs fork u 2>/dev/null)
	for ((n = 0; n < rounds; n++)); do
		echo "$n" >>README
		wsfs update u
		sed -i 1d "$U/src/a.txt"
		# gc may have dropped the step already.
		wsfs undo u || wsfs restore u@base -- src
		seq 1 40 | cmp - "$U/src/a.txt"
	done
}
keeper() {
	local n
	for ((n = 0; n < rounds; n++)); do
		for command in gc "diff a --stat" "log a" list fsck restart; do eval "wsfs $command"; done
	done >/dev/null
}
writers=() others=()
for n in 1 2 3 4; do
	writer $n &
	writers+=($!)
done
for job in forker undoer keeper; do
	$job &
	others+=($!)
done
for pid in "${others[@]}"; do wait "$pid" || fail "a command failed"; done
touch "$T/done"
for pid in "${writers[@]}"; do wait "$pid" || fail "a writer failed"; done
wsfs stop
whole "$(wsfs path a)"
exits 0 wsfs fsck
