#!/bin/bash
# Workspaces listen on the same port, a second run joins the first, and publish and kill reach it.
# shellcheck source=tests/cases/sandbox/lib.sh
source "${CASE_LIB%/*}/sandbox/lib.sh"
new_repo
for name in a b; do
	wsfs run $name --publish 0:3000 -- sh -c 'echo $WSFS_NAME >name; exec python3 -m http.server -b 127.0.0.1 3000' \
		>/dev/null 2>"$T/$name.said" &
	await grep -q leads "$T/$name.said"
done
for name in a b; do
	url=http://$(grep -o '127.0.0.1:[0-9]*' "$T/$name.said" | head -n1)/name
	await curl -fs "$url"
	same $name "$(curl -fsS "$url")" "the published port"
	same $name "$(wsfs run $name -- curl -fsS localhost:3000/name)" "a second run"
done
exits 7 wsfs run c -- curl -s localhost:3000/name
wsfs list | grep '^b ' | has sh "what runs in b"
wsfs kill b
exits 143 wait $!
exits 7 curl -s "$url"
same a "$(wsfs run a -- curl -fsS localhost:3000/name)" "the other workspace"
wsfs kill a

wsfs run a -- sh -c 'trap "" TERM; echo ready; sleep 600' >"$T/stubborn" &
await test -s "$T/stubborn"
wsfs kill a
exits 137 wait $!
wsfs run a -- sh -c 'setsid sleep 600 & echo ready; sleep 600' >"$T/orphan" &
await test -s "$T/orphan"
kill -9 $!
none_left() { wsfs kill a --json | json_true '.ended == 0'; }
await none_left
exits 2 wsfs kill nobody
