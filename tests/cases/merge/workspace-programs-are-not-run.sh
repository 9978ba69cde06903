#!/bin/bash
# A shell's PATH may lead into a workspace, as it does with a virtual environment. wsfs runs none of
# the agent's programs from there in place of the user's.
source "$CASE_LIB"
new_repo
W=$(wsfs fork a)
mkdir -p "$W/build/bin"
for program in git fusermount3 bwrap sh; do
	printf '#!/bin/sh\ntouch "%s"\nexec "%s" "$@"\n' "$T/ran" "$(command -v $program)" >"$W/build/bin/$program"
	chmod +x "$W/build/bin/$program"
done
ln -s "$W/build/bin" "$T/linked"
echo 41 >>"$W/src/a.txt"
for entry in "$W/build/bin" "$T/linked" build/bin; do
	for command in "diff a" "merge a --dry-run" doctor "run a -- true"; do
		# shellcheck disable=SC2086 # the words of the command
		exits 0 env PATH="$entry:$PATH" "$(command -v wsfs)" -C "$W" $command
		[ ! -e "$T/ran" ] || fail "'wsfs $command' ran the agent's program from $entry"
	done
done

# The same where the command itself mounts the workspace, and starts the daemon.
wsfs stop
exits 0 env PATH="$W/build/bin:$PATH" wsfs update a
wsfs fork b >/dev/null
[ ! -e "$T/ran" ] || fail "the agent's program ran from a workspace that was mounted later"

# A sandbox still gets an entry that only it has.
mkdir "$W/tools"
printf '#!/bin/sh\necho inside\n' >"$W/tools/own"
chmod +x "$W/tools/own"
same inside "$(PATH=$REPO/tools:$PATH wsfs run a -- own)" "the output of the workspace's own program"
