# A store of each format version opens whole: files, git history, snapshots, steps and settings.
source "$CASE_LIB"
need jq sqlite3 xz
formats=$(dirname "$(readlink -f "$0")")/formats
git config --global safe.directory '*'
for archive in "$formats"/*.tar.xz; do
	dir=$T/$(basename "$archive" .tar.xz)
	mkdir "$dir"
	tar -C "$dir" --no-same-owner -xf "$archive"
	use_repo "$dir/repo"
	exits 0 wsfs fsck
	W=$(wsfs path a)
	same $'first\nlast' "$(sed -n '1p;40p' "$W/soft")" "the edited file, through a link"
	same $'hello\nnot committed' "$(cat "$W/hard")" "the inherited edit"
	[ "$W/hard" -ef "$W/README" ] || fail "the hard link is a copy"
	same dependency "$(cat "$W/node_modules/dep.js")" "the ignored file"
	same end "$(tr -d '\0' <"$W/node_modules/sparse")" "the sparse file"
	same "$(cat .gitignore)" "$(cat "$W/.gitignore")" "an unchanged file"
	same $'In the workspace\nstart' "$(git -C "$W" log --format=%s)" "the commits"
	same 6 "$(wsfs log a --json | jq length)" "the steps"
	same "ln -s src/a.txt" "$(sqlite3 .git/wsfs/journal.db \
		"select substr(command, 1, 15) from writes where path = 'soft'")" "the SQL view"
	same $'M\tsrc/a.txt' "$(wsfs diff a@committed --name-status)" "the snapshot"
	same 40 "$(tail -n1 "$(wsfs fork early --from a@1)/src/a.txt")" "the state after step 1"
	B=$(wsfs path b)
	same b.txt "$(ls "$B/src")" "the fork's rename"
	exits 1 touch "$B/outside"
	[[ $archive = */1.tar.xz ]] || same "$(seq 5000)" "$(cat "$(wsfs path c)/log")" "the appended lines"
	wsfs merge a
	same $'first\nlast' "$(sed -n '1p;40p' src/a.txt)" "the merged file"
	wsfs gc
	exits 0 wsfs fsck
done
present=$(sqlite3 .git/wsfs/journal.db 'pragma user_version')
[ -e "$formats/$present.tar.xz" ] || fail "there is no store of version $present; run formats/make"
