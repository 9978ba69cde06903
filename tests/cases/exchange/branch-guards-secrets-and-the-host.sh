#!/bin/bash
# No commit on a branch trades a value for its placeholder, moves a withheld blob, or slips a hold.
source "$CASE_LIB"
new_repo
secret=$(token key_ 32) other=$(token key_ 32)
echo "API_KEY=$secret" >.env.production
echo "API_KEY=$other" >.env
commit tracked
refused() {
	exits 1 wsfs merge "$1" --branch "$1" "${@:3}"
	grep -q "$2" "$T/out" || fail "$1: no '$2' in: $(cat "$T/out")"
	absent "$secret" "$T/out"
	absent "$other" "$T/out"
	same "" "$(git branch --list "$1")" "the branch $1"
}

W=$(wsfs fork edit)
echo DEBUG=true >>"$W/.env.production"
echo more >>"$W/README"
exits 0 wsfs merge edit --branch edit
same $'M\t.env.production\nM\tREADME' "$(git diff --name-status main edit)" "the branch"
same "API_KEY=$secret"$'\nDEBUG=true' "$(git show edit:.env.production)" "the masked file there"

W=$(wsfs fork over --from edit)
git -C "$W" update-index --cacheinfo "100644,$(git -C "$W" hash-object -w .env.production),.env.production"
git -C "$W" commit -qm placeholder
refused over 'refused: .env.production' --allow .env.production

W=$(wsfs fork ignored)
git -C "$W" add -f --sparse .env
git -C "$W" commit -qm env
refused ignored 'refused: .env' --allow .env

# Taking it out again does not help: the commit in between can be checked out.
W=$(wsfs fork moved)
git -C "$W" update-index --add --cacheinfo "100644,$(git -C "$W" rev-parse HEAD:.env.production),notes.txt"
git -C "$W" commit -qm notes
git -C "$W" revert --no-edit HEAD >/dev/null 2>&1 || git -C "$W" commit -qam gone
refused moved 'refused: notes.txt' --allow notes.txt

W=$(wsfs fork real)
echo "const key = '$other'" >"$W/key.js"
refused real 'held: key.js'

mkdir build
echo "const key = '$other'" >build/bundle.js
W=$(wsfs fork bundle)
git -C "$W" add -f build
git -C "$W" commit -qm bundle
refused bundle 'held: build/bundle.js'

W=$(wsfs fork hooks)
mkdir -p "$W/.github/workflows"
echo 'on: push' >"$W/.github/workflows/ci.yml"
refused hooks 'held: .github/workflows/ci.yml'
exits 0 wsfs merge hooks --branch hooks --allow .github/workflows/ci.yml
