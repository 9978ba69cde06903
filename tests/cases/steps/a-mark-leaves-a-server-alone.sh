#!/bin/bash
# A mark covers what its run goes on to do: not a server started earlier, nor another run.
source "${CASE_LIB%/*}/steps/lib.sh"
new_repo
in_both 'meet=$(mktemp -u); mkfifo $meet
	python3 -c "open(\"$meet\").read(); open(\"server.log\", \"w\")" &
	wsfs mark Edit; echo 1 >one; echo >$meet; wait; cp one two; wsfs mark --end; cp one three'
for name in a b; do
	same '["Edit=one,two","python3=server.log","cp=three"]' \
		"$(wsfs log $name --json | jq -c 'map("\(.command | split(" ")[0] | sub(".*/"; ""))=\(.paths | join(","))")')" "the steps of $name"
done
wsfs log a --all >"$T/log"
grep -q '^    ran  *cp one two$' "$T/log" || fail "the real command is not in: $(<"$T/log")"

mkfifo "$T/go"
wsfs run c -- sh -c 'wsfs mark Mine; touch first; read -r _; touch last' <"$T/go" &
exec 3>"$T/go"
until [ -e "$(wsfs path c 2>/dev/null)/first" ]; do sleep 0.05; done
wsfs run c -- touch other
touch "$(wsfs path c)/outside"
wsfs diff c >/dev/null
echo >&3
wait $!
same '[["first","last"],["other"],["outside"]]' "$(wsfs log c --json | jq -c 'map(.paths)')" "the steps beside another run"
