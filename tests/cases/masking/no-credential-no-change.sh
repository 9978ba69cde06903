#!/bin/bash
# A file that does not parse is hidden only if it has a credential, and never if it is tracked.
source "$(dirname "$CASE_LIB")/masking/lib.sh"
new_repo
secret=$(token x7 24)
printf '{"password": "%s",, }\n' "$secret" | tee tracked.json >"$T/broken"
commit broken
cp "$T/broken" broken.json
mkdir plain
echo '{"name": "shop",, "max_tokens": 4096' >plain/broken.json
echo '<a><password>' >plain/broken.xml
echo 'TITLE="Corner Shop' >plain/.env
echo '{"password": "Enter your password", "dependencies": {"js-tokens": "^4.0.0"}}' >plain/form.json
# shellcheck disable=SC2016
printf 'password: ${DB_PASSWORD}\ntoken: "{{ vault_token }}"\nkey: ./tls.key\nid-token: write\n' >plain/app.yml
printf "const kind = shown ? 'password' : 'text';\nlog('token: ', token, 'x1');\n" >plain/config.js
work_in a
diff -r plain "$W/plain"
absent "$secret" "$W"
[ -s "$W/tracked.json" ] || fail "a tracked file is hidden"
exits 0 wsfs secrets a
said 'hidden  *broken.json .*line 1: it is not valid JSON'
