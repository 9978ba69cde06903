#!/bin/bash
# No call of wsfs's runs a hook that git's configuration names (git 2.54), whatever its event.
source "$CASE_LIB"
new_repo
git init -q --bare "$T/remote.git"
git remote add origin "$T/remote.git"
git push -q origin main
for event in reference-transaction post-index-change pre-push post-checkout; do
	git config --add 'hook.a=b.c.event' "$event"
done
git config 'hook.a=b.c.command' "touch '$T/ran'; true"
git branch probe
rm "$T/ran" || fail "needs git 2.54"
W=$(wsfs fork a --rev HEAD)
echo 41 >>"$W/src/a.txt"
exits 0 wsfs merge a --branch out
exits 0 wsfs push a
exits 0 wsfs pull a --as b
exits 0 wsfs merge b
exits 0 wsfs update a
[ ! -e "$T/ran" ] || fail "a hook ran"
