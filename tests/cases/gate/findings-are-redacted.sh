#!/bin/bash
# A path that holds a real secret is redacted wherever a finding names it.
source "$CASE_LIB"
new_repo
key=$(token sk_live_ 24)
echo "API_KEY=$key" >.env
git init -q --bare "$T/remote.git"
git remote add origin "$T/remote.git"
git push -q origin main
W=$(wsfs fork a)
mkdir "$W/.vscode"
echo "$key" >"$W/.vscode/$key"
for command in "merge a" "merge a --branch out" "push a"; do
	for form in "" --json; do
		# shellcheck disable=SC2086 # the words of the command
		exits 1 wsfs $command $form
		absent "$key" "$T/out"
		grep -qF '.vscode/[redacted]' "$T/out" || fail "'$command $form' does not name the path"
	done
done
