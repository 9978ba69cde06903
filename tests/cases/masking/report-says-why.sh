#!/bin/bash
# `secrets --keys` gives the reason for each key, and `fork` counts the likely secrets that stay readable.
source "$(dirname "$CASE_LIB")/masking/lib.sh"
need jq
new_repo
password=$(token x7 16)
printf 'host: db.shop.example\npassword: winter2024\n' >database.yml
commit settings
printf 'DB_PASSWORD=%s\nTZ=Europe/Rome\nCUSTOMER=northwind\nGATEWAY=%s\n' "$password" "$(token x7 30)" >.env
git config wsfs.maskKey .env:customer
exits 0 wsfs fork a
said 'likely secrets are still readable in 1 file'
same "DB_PASSWORD true its key names a secret
TZ false it has a harmless shape
CUSTOMER true wsfs.maskKey .env:customer
GATEWAY true it has no harmless shape" \
	"$(wsfs secrets a --keys --json | jq -r '.keys[] | "\(.key) \(.masked) \(.reason)"')" "the keys"
exits 0 wsfs secrets a --keys
said '^  visible  .env:2 TZ'
for value in "$password" Europe/Rome northwind winter2024; do absent "$value" "$T/out"; done

wsfs secrets a --json | jq -r '.likely[].command' | bash -e
exits 0 wsfs fork b
! grep -q readable "$T/out" || fail "the offered command covers nothing: $(<"$T/out")"
work_in b
absent winter2024 "$W"
absent_from_git winter2024 "$W"
is_clean "with a key masked"

git config wsfs.revealKey '*.yml:'
exits 2 wsfs fork c
said 'wsfs.revealKey is invalid: it names no key'
