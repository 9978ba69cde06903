#!/bin/bash
# Runs of one workspace write to one copy of a cache, which goes with the workspace.
source "${CASE_LIB%/*}/home/lib.sh"
new_repo
cache=$HOME/cache
mkdir "$cache"
echo host >"$cache/a"
git config wsfs.sandbox.cache "$cache"
wsfs run a -- sh -c 'cd ~/cache; ls; echo ready; until [ -e b ]; do sleep 0.05; done; echo first >c' >"$T/first" &
await grep -q ready "$T/first"
wsfs run a -- sh -c 'cd ~/cache; echo second >b; until [ -s c ]; do sleep 0.05; done'
wait $!
same "host second first" "$(wsfs run a -- sh -c 'echo $(cat ~/cache/*)')" "a later run"
same a "$(ls "$cache")" "the host's cache"
wsfs run a -- sh -c 'mkdir ~/cache/locked; touch ~/cache/locked/a; chmod 0 ~/cache/locked'
wsfs rm a
wsfs gc
same "" "$(find .git/wsfs -name locked -o -name caches)" "what is left of the copy"

for bad in "$cache/a" relative "$HOME" "$REPO/src" /; do
	git config wsfs.sandbox.cache "$bad"
	exits 125 wsfs run b -- true
	has "wsfs.sandbox.cache: " "the message for $bad" <"$T/out"
done
git config wsfs.sandbox.cache "$HOME/absent"
exits 0 wsfs run b -- true
has "$HOME/absent" "the notice" <"$T/out"

git config --unset wsfs.sandbox.cache
mkdir -p "$T/disk/src" "$HOME/.cargo/registry"
ln -s "$T/disk/src" "$HOME/.cargo/registry/src"
touch "$T/disk/src/crate" "$HOME/.ccache"
exits 0 env -u CARGO_HOME wsfs run b -- sh -ec 'cd ~/.cargo/registry/src; rm crate'
has ".ccache: it is not a directory" "the notice" <"$T/out"
same crate "$(ls "$T/disk/src")" "a part of a cache on another disk"
