#!/bin/bash
# wsfs.hold adds to what is held, from the user's configuration and from .wsfsconfig. Neither can
# take anything away.
source "$CASE_LIB"
new_repo
printf '[wsfs]\n\thold = deploy/**\n\thold = !.envrc\n\thold = !Makefile\n' >.wsfsconfig
commit settings
git config --add wsfs.hold Makefile
git config --add wsfs.hold '*.tf'
git config --add wsfs.hold '!free.tf'
git config --add wsfs.hold tools/bin/
W=$(wsfs fork a)
mkdir "$W/deploy"
touch "$W"/{deploy/run,Makefile,.envrc,src/main.tf,free.tf,other}
ln -s src "$W/tools"
for way in "" --branch=out; do
	exits 1 wsfs merge a --json $way
	same ".envrc Makefile deploy/run src/main.tf tools" "$(jq -r '.findings[].path' "$T/out" | sort | xargs)" "held by merge $way"
done
git config --add wsfs.hold '[open'
exits 2 wsfs merge a --allow .
grep -q 'wsfs.hold.*\[open' "$T/out" || fail "the setting is not named: $(cat "$T/out")"
same '' "$(git status -s)" "the working tree"
git config --unset wsfs.hold open
exits 0 wsfs merge a --allow .
