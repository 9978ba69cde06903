#!/bin/bash
# A partial clone fetches a key after its history was first packed. Neither the key of the latest commit
# nor that of an earlier one reaches the next workspace.
source "$CASE_LIB"
new_repo
git config uploadpack.allowFilter true
git config uploadpack.allowAnySHA1InWant true
mkdir certs
keys=("$(token MIIE 64)" "$(token MIIE 64)")
for key in "${keys[@]}"; do
	printf '{"type": "service_account", "private_key": "-----BEGIN %s-----\\n%s\\n-----END %s-----\\n"}\n' \
		"PRIVATE KEY" "$key" "PRIVATE KEY" >certs/account.json
	commit "a key"
done
git clone -q --filter=blob:none --sparse "file://$REPO" "$T/partial"
use_repo "$T/partial"
exits 0 git -C "$(wsfs fork before)" log
git show HEAD^:certs/account.json HEAD:certs/account.json >"$T/fetched"
echo more >>README
git commit -qam more
W=$(wsfs fork after)
for key in "${keys[@]}"; do
	grep -qF "$key" "$T/fetched" || fail "the repository has not fetched the key"
	absent_from_git "$key" "$W"
done
