#!/bin/bash
# No rule of the agent's, and no 'git add -f', reaches what the user has and ignores unasked.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
mkdir -p node_modules/lib build web/cache
echo user | tee node_modules/lib/{index.js,gone.js} build/app.db web/cache/data >/dev/null
echo cache/ >web/.gitignore
commit web
work_in a
sed -i /node_modules/d "$W/.gitignore"
echo agent | tee "$W"/node_modules/lib/{index.js,new.js} "$W"/build/{app.db,config.js} >/dev/null
rm -r "$W/node_modules/lib/gone.js" "$W/web"
inside git add -f build
exits 1 wsfs merge a --json
same 'build/app.db node_modules/lib/gone.js node_modules/lib/index.js node_modules/lib/new.js' \
	"$(jq -r '.findings[] | select(.kind == "held").path' "$T/out" | xargs)" "what is held"
wsfs merge a -- build/config.js web
same $'agent\nuser' "$(cat build/config.js web/cache/data)" "the files"

# It stays work, also once an update has seen it ignored.
wsfs update a
echo again >"$W/build/config.js"
wsfs merge a -- build/config.js
inside git rm -qf build/config.js
exits 1 wsfs merge a -- build/config.js
said 'held: build/config.js: it deletes a file of yours'
wsfs merge a --allow build/config.js -- build/config.js
[ ! -e build/config.js ] || fail "the deletion of a tracked file was left out"
