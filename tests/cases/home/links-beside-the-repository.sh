#!/bin/bash
# fork and run name a link that leads beside the repository, once, with a command that mends it. They
# never advise sharing a secret, and a link's name stays text.
source "$CASE_LIB"
mkdir "$T/my lib" ~/.ssh "$T/later"
echo shared >"$T/my lib/index.js"
new_repo
mkdir node_modules
ln -s '../../my lib' node_modules/$'lib\e[2J'
ln -s ~/.ssh node_modules/keys
ln -s ../src node_modules/own
ln -s ../../missing node_modules/dangling
ln -s /usr/bin/env node_modules/system
exits 0 wsfs fork a
cp "$T/out" "$T/fork"
exits 0 wsfs run a -- true
for said in "$T/fork" "$T/out"; do
	grep -q 'node_modules/lib.*wsfs.sandbox.share' "$said" || fail "the link is not named: $(<"$said")"
	! grep -E $'\e|node_modules/(keys|own|dangling|system)' "$said" || fail "it says too much"
done
advice=$(grep -o 'git config .*' "$T/out")
same "" "$(wsfs run a -- true 2>&1)" "what a second run says"
eval "$advice"
exits 0 wsfs run b -- sh -c 'cat node_modules/lib*/index.js'
same "wsfs: made the workspace 'b' shared" "$(paste -sd ' ' "$T/out")" "all that a first run prints once it is shared"

# A link that the agent makes earns no advice; one that an update brings does.
wsfs run b -- ln -s ../later planted
same "" "$(wsfs run b -- true 2>&1)" "what is said of the agent's link"
ln -s ../later brought
wsfs update b >/dev/null
exits 0 wsfs run b -- true
grep -q "brought.*$T/later" "$T/out" || fail "the new link is not named: $(<"$T/out")"
