#!/bin/bash
# Whatever the far side sends, the cause is named, and nothing outside the workspace changes.
source "$(dirname "$CASE_LIB")/far/lib.sh"
new_repo
W=$(wsfs fork a)
mkdir "$T/outside"
before=$(ls -A "$(dirname "$W")")
# plays STATUS MESSAGE FAULT [ARGUMENT]
plays() {
	git config wsfs.target.far.command "python3 '$HERE/false_side.py' $3 '${4:-}'"
	exits "$1" far -- true
	said "$2"
}
for path in ../planted "$T/outside/planted" src/../../planted . '' src//a; do
	plays 125 "names no file inside the workspace.*What came home is kept" path "$path"
done
same planted "$(<"$W/honest")" "what came before the fault"
plays 0 conflict link "$T/outside"
plays 125 "impossible kind or size" device
plays 125 "impossible kind or size" size
plays 125 "outside their file" offset
plays 125 "too long" frame
plays 125 "a length of 4294967295 bytes" packet
plays 125 "no part of wsfs's stream" nonsense
plays 125 "no part of wsfs's stream" crowd
plays 125 cleared escape
absent $'\e' "$T/out"
plays 125 "it is Linux s390x, and this wsfs can send a program only for $(uname -sm)" machine "Linux s390x"
git config wsfs.target.far.command "python3 '$HERE/false_side.py' setuid ''"
exits 0 far -- true
same 755 "$(stat -c %a "$W/program")" "a setuid file's mode"
same "" "$(ls -A "$T/outside")" "outside the workspace"
same "$before" "$(ls -A "$(dirname "$W")")" "beside the workspace"

git config wsfs.target.far.command 'yes "Welcome" | cat; :'
exits 125 far -- true
said "something else than wsfs's stream"
git config wsfs.target.far.command 'echo "This account is closed"; :'
exits 125 far -- true
said "This account is closed"
git config wsfs.target.far.command no-such-transport
exits 125 far -- true
said "no-such-transport.*not found"
exits 125 wsfs run b --on elsewhere -- true
said "there is no target 'elsewhere'"
exits 125 wsfs run b --on ssh://-oProxyCommand=x -- true
said "is not ssh://"
git config wsfs.target.far.folder x
exits 125 far -- true
said "there is no setting wsfs.target.far.folder"
same a "$(wsfs list --json | jq -r '.[].name')" "the workspaces"
