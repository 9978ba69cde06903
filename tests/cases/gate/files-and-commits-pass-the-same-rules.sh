#!/bin/bash
# What one way into the repository refuses or holds, so does the other.
source "$CASE_LIB"
new_repo
key=$(token sk_live_ 24)
echo "API_KEY=$key" >.env
count=0
# both KIND SCRIPT: runs the script in a new workspace.
both() {
	local name=w$((++count)) way
	(cd "$(wsfs fork "$name")" && eval "$2")
	for way in "" --branch=out; do
		exits 1 wsfs merge "$name" --json $way
		same "$1" "$(sed '/^wsfs: /d' "$T/out" | jq -r '[.findings[].kind] | unique | join(" ")')" "merge $way after: $2"
	done
}
both refused 'mkdir -p x/Objects x/REFS && touch x/head x/Objects/a x/REFS/a x/config'
both refused 'mkdir x && touch x/HEAD x/CommonDir'
both refused 'mkdir GIT~1 && touch GIT~1/config'
both refused 'mkdir ".git. " && touch ".git. /config"'
both held "touch $key"
both held 'ln -s git~1/config link'
both held 'ln -s ../outside link'
both held 'ln -s src .github'
same '' "$(git status -s)" "the working tree"
exits 1 git rev-parse -q --verify out
