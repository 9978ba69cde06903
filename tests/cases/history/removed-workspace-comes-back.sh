#!/bin/bash
# What only the workspace ignores is named, and survives its removal for wsfs.keep.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
work_in a
mkdir -p "$W/target/debug" "$W/.venv/bin"
echo '*' >"$W/.venv/.gitignore"
echo target/ >>"$W/.gitignore"
echo precious | tee "$W"/target/debug/{1..30} "$W/.venv/bin/tool" >/dev/null
for command in diff merge; do
	exits 0 wsfs $command a
	said "left out: target/: only the workspace's own rules"
	said 'left out: .venv/: '
done
exits 0 wsfs rm a
said 'ignored .venv/, target/; .*wsfs fork a --from a'
wsfs gc
W=$(wsfs fork a --from a)
same precious "$(cat "$W/.venv/bin/tool")" "the file that came back"
same '' "$(changes)" "its changes"
wsfs rm --force a
git config wsfs.keep 0
wsfs gc
exits 2 wsfs fork b --from a
