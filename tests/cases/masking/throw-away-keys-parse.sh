#!/bin/bash
# A program that parses a private key at start-up gets one that works, and is not the real one.
source "$(dirname "$CASE_LIB")/masking/lib.sh"
need openssl jq
new_repo
openssl genrsa -traditional -out "$T/rsa" 2048
openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out "$T/ec"
openssl genpkey -algorithm ed25519 -out "$T/ed"
printf 'SIGNING_KEY="%s"\nWRAPPED_KEY=%s\n' "$(<"$T/ec")" "$(base64 -w0 "$T/ed")" >.env
jq -n --rawfile key "$T/ec" '{type: "service_account", private_key: $key}' >account.json
cp "$T/rsa" deploy
commit keys
work_in a
# stands_in KIND: for the key on standard input.
stands_in() {
	cat >"$T/served"
	openssl pkey -in "$T/served" -check -noout >/dev/null || fail "the $1 key is not well-formed"
	[ "$(openssl pkey -in "$T/served" -pubout)" != "$(openssl pkey -in "$T/$1" -pubout)" ] || fail "the $1 key is real"
}
source "$W/.env"
stands_in ec <<<"$SIGNING_KEY"
base64 -d <<<"$WRAPPED_KEY" | stands_in ed
jq -r .private_key "$W/account.json" | stands_in ec
# One RSA key in some hundreds has a length that no other is found for.
if openssl pkey -in "$W/deploy" -noout 2>/dev/null; then
	stands_in rsa <"$W/deploy"
else
	[ "$(openssl rsa -in "$T/rsa" -traditional -outform DER 2>/dev/null | wc -c)" -le 1191 ] || fail "no RSA key is served"
fi
absent "$(sed -n 10p "$T/rsa")" "$W"

for file in .env deploy; do echo '# edited' >>"$W/$file"; done
exits 0 wsfs merge a
same "$(cat "$T/rsa" && echo '# edited')" "$(<deploy)" "the merged key"
grep -qF "$(sed -n 3p "$T/ec")" .env
