#!/bin/bash
# A branch gains no value that its parent lacks, and a base that moves reads no withheld blob.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
old=$(token key_ 32) committed=$(token key_ 32) fresh=$(token key_ 32)
echo "API_KEY=$old" >.env.production
commit old
git branch release
echo "API_KEY=$committed" >.env.production
commit rotated

work_in moved
inside git update-index --add --cacheinfo "100644,$(inside git rev-parse release:.env.production),notes"
inside git commit -qm notes
echo harmless >"$W/notes"
wsfs merge moved
inside git stash -q
inside git switch -qf --detach release
echo other >"$W/notes"
wsfs diff moved >"$T/shown" 2>&1
git config merge.conflictStyle diff3
wsfs update moved --markers >>"$T/shown" 2>&1 || true
absent "$old" "$T/shown" "$W"
absent_from_git "$old" "$W"
absent_from_git "$committed" "$W"

echo "OTHER_KEY=$fresh" >>.env.production
work_in needy
echo DEBUG=true >>"$W/.env.production"
echo more >>"$W/README"
exits 0 wsfs merge needy --branch pr
said 'left out: .env.production: it would need a secret'
same README "$(git diff --name-only main pr)" "the branch"
exits 1 wsfs rm needy
