#!/bin/bash
# The first `git status` of a workspace lists no directory that is clean, in the sandbox or outside it,
# and says what one without any cache says.
source "$CASE_LIB"
need bwrap
for format in sha1 sha256; do
	# shellcheck disable=SC2034 # new_repo reads it
	REPO=$T/$format
	new_repo --object-format="$format"
	git config wsfs.fsmonitor true
	mkdir -p "$XDG_CONFIG_HOME/git"
	echo '*.swp' >"$XDG_CONFIG_HOME/git/ignore"
	# In the index "a-b/" comes before "a/", and among directories after it.
	for dir in a a-b a.c a/deep/er own rules $(seq -f 'many/%g' 150); do
		mkdir -p "$dir"
		echo "$dir" >"$dir/file"
	done
	echo '*.o' >rules/.gitignore
	commit directories
	touch rules/built.o a/edit.swp
	sleep 1.1
	git update-index --refresh --force-write-index

	# shellcheck disable=SC2016 # the inner shell expands it
	count='GIT_TRACE2_PERF=1 git status -s 2>&1 | sed -n "s/.*opendir:\([0-9]*\)$/\1/p"'
	W=$(wsfs fork clean)
	exits 0 git -C "$W" fsck --no-dangling
	same 0 "$(cd "$W" && sh -c "$count")" "directories listed outside the sandbox"
	W=$(wsfs fork boxed)
	exits 0 git -C "$W" ls-files
	exits 0 wsfs run boxed -- git fsck --no-dangling
	same 0 "$(wsfs run boxed -- sh -c "$count")" "directories listed in the sandbox"

	mkdir -p fresh/below
	touch a/deep/er/new fresh/below/new
	printf '.gitignore\n*.tmp\n' >own/.gitignore
	git rm -q --cached a.c/file
	W=$(wsfs fork untracked)
	touch "$W/many/7/made" "$W/own/ignored.tmp" "$W/a-b/made"
	: >"$W/rules/.gitignore"
	wanted=$(git -C "$W" --no-optional-locks -c core.fsmonitor=false -c core.untrackedCache=false status -s)
	same 8 "$(wc -l <<<"$wanted")" "lines of the status"
	same "$wanted" "$(git -C "$W" status -s 2>&1)" "the first status"
	same "$wanted" "$(git -C "$W" status -s 2>&1)" "the second status"

	mkdir own/below
	echo 1 >own/below/file
	git add own/below
	W=$(wsfs fork below)
	touch "$W/own/below/ignored.tmp"
	same "A  own/below/file" "$(git -C "$W" status -s | grep own/)" "under rules that ignore themselves"

	touch many/9/.GIT many/9/new
	W=$(wsfs fork odd)
	same "?? many/9/new" "$(git -C "$W" status -s | grep 9/new)" "beside a name that git passes over"
	rm many/9/.GIT

	W=$(wsfs fork merged)
	echo new >"$W/many/3/new"
	echo more >>"$W/many/4/file"
	exits 0 wsfs merge merged
	W=$(wsfs fork from-base --from merged@base)
	same $' M many/4/file\n?? many/3/new' "$(git -C "$W" status -s | grep 'many/[34]/')" "in a fork of a base"
done
