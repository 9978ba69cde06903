#!/bin/bash
# An ask rule beats an allow: it parks the request until a person answers, or time runs out.
# shellcheck source=tests/cases/sandbox/lib.sh
source "${CASE_LIB%/*}/sandbox/lib.sh"
api_repo
allow "$API"
git config wsfs.net.ask "DELETE $API/mail/**"
waiting() { wsfs approve --json | json_true -r "first | $1"; }
for answer in "200:" "403:--deny"; do
	inside 'keyed status -X DELETE "https://$API/mail/7?all=1"' >"$T/status" 2>"$T/said" &
	await waiting .id
	same "a DELETE $API /mail/7?all=1" "$(waiting '"\(.workspace) \(.method) \(.host) \(.path)"')" "the question"
	same 120 "$(waiting '[.expires, .since] | map(.[:19] + "Z" | fromdate) | .[0] - .[1]')" "its time"
	same "200 " "$(inside 'status https://$API/mail/7')" "another request meanwhile"
	id=$(waiting .id)
	exits 2 inside "/run/wsfs/wsfs approve $id"
	# shellcheck disable=SC2086 # no option, or one
	wsfs approve ${answer#*:} "$id"
	wait $!
	same "${answer%:*} " "$(cat "$T/status")" "the status"
	has "wsfs approve" "the notice" <"$T/said"
	exits 2 wsfs approve "$id"
done
git config wsfs.net.askTimeout 1
inside 'get -X DELETE https://$API/mail/8' | has "nobody answered" "no answer"
same "GET DELETE GET" "$(seen api .method)" "what arrived"
