#!/bin/bash
# A commit may edit a committed bare repository with approval, but never its settings.
source "$CASE_LIB"
new_repo
mkdir -p fixture.git/{objects,refs}
touch fixture.git/{HEAD,config,description,objects/keep,refs/keep}
commit fixture
W=$(wsfs fork a)
echo words >"$W/fixture.git/description"
exits 1 wsfs merge a --branch out
grep -q 'held: fixture.git/description' "$T/out" || fail "$(cat "$T/out")"
exits 0 wsfs merge a --branch out --allow fixture.git
echo '[core]' >"$W/fixture.git/config"
exits 1 wsfs merge a --branch other --allow fixture.git
grep -q 'refused: fixture.git' "$T/out" || fail "$(cat "$T/out")"
