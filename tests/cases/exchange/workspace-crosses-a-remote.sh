#!/bin/bash
# A workspace goes from one clone to another and merges there, and the remote holds no secret.
source "$(dirname "$0")/lib.sh"
new_repo
publish
clone
secret=$(token key_ 32) key=$(token '' 40) theirs=$(token key_ 32) built=$(token '' 20)
echo "API_KEY=$secret" | tee .env >.env.local
printf -- '-----%s PRIVATE KEY-----\n%s\n' BEGIN "$key" END '' >id_rsa
echo "API_KEY=$theirs" >"$OTHER/.env"
mkdir node_modules "$OTHER/node_modules"
echo "$built" >node_modules/here.js
echo own >"$OTHER/node_modules/there.js"
echo unpushed >unpushed.txt
git add unpushed.txt
git commit -qm unpushed
echo mine >notes.txt

W=$(wsfs fork a)
sed -i s/^7$/seven/ "$W/src/a.txt"
git -C "$W" commit -qam seven
echo new >"$W/"$'odd\n\xff name'
ln -s src/a.txt "$W/link"
rm "$W/README"
mkdir "$W/README" "$W/build"
printf '#!/bin/sh\0' >"$W/README/run"
chmod +x "$W/README/run"
cat node_modules/here.js >"$W/build/out.js"
echo "TOKEN=$key" >"$W/.env.test"
wsfs diff a -- ':!.env.test' >"$T/patch"
before=$(find .git/objects .git/refs "$OTHER"/.git/{objects,refs} -type f | sort)

exits 0 wsfs push a --dry-run
same "" "$(git ls-remote origin 'refs/wsfs/*')" "the remote after a dry run"
exits 0 wsfs push a
said 'left out: .env.test'
git -C "$REMOTE" fsck --strict
for text in "$secret" "$key" "$built" "$(cut -d= -f2 "$W/.env")" out.js; do absent_from_git "$text" "$REMOTE"; done

V=$(there pull a)
same "$before" "$(find .git/objects .git/refs "$OTHER"/.git/{objects,refs} -type f | sort)" "the repositories"
there diff a | cmp - "$T/patch"
same "$(git -C "$W" rev-parse HEAD)" "$(git -C "$V" rev-parse HEAD)" "the agent's commit"
same wsfs/a "$(git -C "$V" branch --show-current)" "the branch"
same "$(git -C "$W" status --porcelain | grep -v '\.env')" "$(git -C "$V" status --porcelain)" "the status"
git -C "$V" fsck
same there.js "$(ls "$V/node_modules")" "the dependencies"
grep -q ^API_KEY= "$V/.env"
absent "$theirs" "$V"
there log a | grep '^elsewhere .* sed -i'
there log a --json -- src | json_true 'length == 1 and .[0].paths == ["src/a.txt"]'

exits 1 there rm a
exits 0 there merge a
grep -qx seven "$OTHER/src/a.txt"
test -x "$OTHER/README/run"
test -L "$OTHER/link"
[ ! -e "$OTHER/notes.txt" ] || fail "the first user's own file was merged"
exits 0 there merge a --branch result
git -C "$OTHER" merge-base --is-ancestor "$(git -C "$W" rev-parse HEAD)" result
