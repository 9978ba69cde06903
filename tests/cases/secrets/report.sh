#!/bin/bash
# `wsfs secrets` says what is covered and why, what history held and what is still visible; the commands that it offers work.
source "$CASE_LIB"
need jq
new_repo
exits 0 wsfs secrets --exit-code
grep -q '^Nothing is hidden' "$T/out" || fail "a repository with no secrets: $(<"$T/out")"

key=$(token x7 36)
loose=$(token ghp_ 36)
echo "A=$(token '' 20)" >.env.old-name
commit oops
git rm -q .env.old-name
echo "API_KEY=$key" >.env
printf '\nconst key = "%s";\n' "$key" >src/client.js
commit copied
echo 'PASSWORD="open' >.env.broken
echo x >id_rsa
mkdir -p node_modules/a build conf
echo "A=$loose" | tee node_modules/a/.env >node_modules/a/index.js
echo "$key" >build/bundle.js
weak=winter2024
printf 'port: 80\npassword: %s\n' "$weak" >"conf/it's [a].yml"
mkdir fixtures
printf -- '-----%s PRIVATE KEY-----\n%s\n' BEGIN "$(token '' 64)" END '' >fixtures/deploy.txt
git add conf fixtures
W=$(wsfs fork a 2>"$T/said")
same 1 "$(grep -c 'masked.*hidden' "$T/said")" "summaries from fork"

exits 0 wsfs secrets a
cp "$T/out" "$T/text"
for line in 'masked +\.env +rule: \.env; dotenv; 1 value' 'hidden +id_rsa +rule: id_rsa\*' \
	'hidden +\.env\.broken .*line 1: a quote is never closed' 'visible +node_modules/a/\.env .*dependency' \
	'scrubbed +build/bundle\.js' '\.env\.old-name .*1 version masked' 'fixtures/deploy\.txt:1 +private key'; do
	grep -qE "^  $line" "$T/text" || fail "no line is like '$line': $(<"$T/text")"
done
wsfs secrets a --json >"$T/json"
absent "$key" "$T/text" "$T/json"
absent "$loose" "$T/text" "$T/json"
absent "$weak" "$T/text" "$T/json"
likely() { jq -r '[.likely[] | "\(.path):\(.line)"] | unique | join(" ")'; }
same "conf/it's [a].yml:2 fixtures/deploy.txt:1 src/client.js:2" "$(likely <"$T/json")" "likely secrets"
[[ $(wsfs secrets a --all --json | likely) == *node_modules/a/index.js:1* ]] || fail "--all leaves out dependencies"
same false "$(jq .outdated "$T/json")" "whether the workspace is outdated"
exits 1 wsfs secrets a --exit-code

jq -r '.likely[].command' "$T/json" | sort -u | bash -e
exits 0 wsfs secrets --exit-code
B=$(wsfs fork b)
absent "$key" "$B"
absent_from_git "$key" "$B"
absent "$weak" "$B/conf"
same 'port: 80' "$(head -n1 "$B/conf/it's [a].yml")" "the visible part of a masked file"
exits 1 wsfs secrets a --exit-code
grep -q 'older than a change to the rules' "$T/out" || fail "the old workspace is not called so"
same "conf/it's [a].yml fixtures/deploy.txt src/client.js" \
	"$(wsfs secrets a --json | jq -r '[.exposed[].path] | join(" ")')" "what the old workspace still shows"
[ -e "$W/fixtures/deploy.txt" ] || fail "a new rule changed an old workspace"
exits 2 wsfs secrets missing
