#!/bin/bash
# run -d reports what run does, gets its environment unseen, and is cleaned up by kill and rm.
# shellcheck disable=SC2016 # for the shell in the sandbox
# shellcheck source=tests/cases/sandbox/lib.sh
source "${CASE_LIB%/*}/sandbox/lib.sh"
# shellcheck source=tests/cases/supervise/lib.sh
source "${CASE_LIB%/*}/supervise/lib.sh"
REPO=$T/too/deep/for/a/share/to/hide/its/git
new_repo
exits 127 wsfs run a -d -- no-such-program
has "cannot run no-such-program" "a missing program" <"$T/out"
exits 125 wsfs run a -d --allow-host 'not a rule at all' -- true
exits 125 wsfs run a -d
mkdir "$T/bin"
ln -s "$(command -v git)" "$(command -v wsfs)" "$T/bin"
exits 125 env PATH="$T/bin" wsfs run b -d -- true
has "needs tmux" "without tmux" <"$T/out"
same a "$(wsfs list -q)" "the workspaces"

one=$(token x7 32) two=$(token x7 32) pasted=$(token ghp_ 36)
# The substitution returns only if nothing keeps its pipe.
said=$(cd src && ONE=$one wsfs run a -d --agent aider -e ONE -e "TWO=$two" -p 0:3000 -- \
	sh -c 'echo "$ONE$TWO" | cksum; pwd; sleep 600' 2>&1)
has "leads to port 3000" "the port" <<<"$said"
await printed a "$REPO/src"
printed a "$(cksum <<<"$one$two")"
same "[3000]" "$(field a '[.ports[].inner]')" "the ports"
wsfs publish a 0:4000
same 2 "$(field a '.ports | length')" "with one more"
private=$(echo "$REPO"/.git/wsfs/private/*/tmux)
server=$(tmux -S "$private" display -p '#{pid}')
ps -eww -o args >"$T/seen"
tmux -S "$private" show-environment -g >>"$T/seen"
absent "$one" "$T/seen" "$REPO/.git/wsfs" "/proc/$server/environ"
absent "$two" "$T/seen" "$REPO/.git/wsfs" "/proc/$server/environ"
same "--agent=aider --env=ONE" "$(grep -aoE -e "--[a-z]+=[A-Za-z]+" "${private%/*}/agent" | paste -sd " ")" "the options that are kept"
exits 125 wsfs run b --forward "$private" -- true
exits 1 wsfs run a -- test -e "$private"
socket=$(readlink "$private")
exits 125 wsfs run b --forward "$socket" -- true
# Not even from a repository that shares this one, and whose sandbox was there first.
git init -q "$T/other"
git -C "$T/other" config wsfs.sandbox.share "$T"
REPOS+=("$T/other")
wsfs -C "$T/other" run spy -d -- sh -c 'read -r link; ls -l "$link" && [ ! -e "$link" ]'
wsfs run b -d -- sleep 600
for link in "$REPO"/.git/wsfs/private/*/tmux; do [ "$link" = "$private" ] || wsfs -C "$T/other" send spy "$link"; done
wsfs -C "$T/other" wait spy || fail "the other sandbox: $(wsfs -C "$T/other" attach spy)"
wsfs kill b

exits 1 wsfs rm a
wsfs kill a
same "failed 143" "$(field a '"\(.state) \(.exit_status)"')" "after kill"
wsfs run a -d -e ONE -- sh -c 'echo "[$ONE]"; sleep 600' "$pasted"
await printed a "[]"
field a .task | has "[redacted]" "the task"
absent "$pasted" "$REPO/.git/wsfs"
wsfs rm --force a
await test ! -e "${private%/*}"
same "" "$(find "$WSFS_MOUNTS" -maxdepth 1 -type s)" "the sockets that are left"
