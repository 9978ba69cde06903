#!/bin/bash
# The main job, with an installed wsfs and as an ordinary user.
# shellcheck source=tests/cases/lib.sh
. "$CASE_LIB"
[ "$EUID" != 0 ] || fail "this is for an ordinary user"
# shellcheck disable=SC2119 # it needs no options
new_repo
key=$(token sk-ant- 40)
echo "API_KEY=$key" >.env

wsfs doctor
ws=$(wsfs fork job)
grep -q '^API_KEY=.' "$ws/.env"
absent "$key" "$ws"
wsfs run job -- sh -c 'echo edited >>README && git commit -qam edit'
grep -q README <(wsfs log job)
wsfs diff job | git apply --check
wsfs merge job
same $'hello\nedited' "$(cat README)" "the merged file"
same "API_KEY=$key" "$(cat .env)" "the key"
wsfs rm job
