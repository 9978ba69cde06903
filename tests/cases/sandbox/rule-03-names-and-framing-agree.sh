#!/bin/bash
# CONNECT, SNI and each Host agree; framing has one reading; no Upgrade carries a credential.
# shellcheck source=tests/cases/sandbox/lib.sh
source "${CASE_LIB%/*}/sandbox/lib.sh"
api_repo
allow "$API"
start_tls tunnelled
allow "$ADDRESS"
statuses() { inside "$1" | tr -d '\r' | sed -n 's/^HTTP.1.1 \([0-9]*\).*/\1/p' | paste -sd ' '; }
same "200 403" "$(statuses 'send "GET /a HTTP/1.1|Host: $API||GET /b HTTP/1.1|Host: api.$API||" $API')" \
	"another Host on a later request"
same 403 "$(statuses 'send "GET https://api.$API/ HTTP/1.1|Host: $API||" $API')" "another URL"
for host in "$API" "$ADDRESS"; do
	exits 1 inside "send 'GET / HTTP/1.0||' $host api.localhost"
	has SNI "the reason" <"$T/out"
done
same "400 400 400 400" "$(statuses 'for fields in "Content-Length: 5|Transfer-Encoding: chunked" \
	"Content-Length: 0|Content-Length: 5" "Transfer-Encoding: gzip, chunked" "Host: $API"; do
	send "POST /c HTTP/1.1|Host: $API|$fields||0||" $API; done')" "ambiguous requests"
same "403 " "$(inside 'keyed status -H "Upgrade: websocket" -H "Connection: Upgrade" https://$API/d')" "Upgrade"
same "426 " "$(inside 'keyed status -H "Upgrade: websocket" -H "OpenAI-Beta: 1" https://$API/e')" "Codex's"
same /a "$(seen api .path)" "what arrived"
same "200 " "$(inside 'keyed status -H "Upgrade: h2c" -H "Connection: Upgrade" https://$API/f')" "an offer"
same "null null" "$(seen api .upgrade)" "the offers that arrived"
same "" "$(seen tunnelled .path)" "what came through the tunnel"

start plain
ask='send "GET http://$ADDRESS/socket HTTP/1.1|Host: $ADDRESS|Upgrade: websocket||hello|"'
allow "GET $ADDRESS"
same 403 "$(statuses "$ask")" "a WebSocket under a read-only rule"
allow "$ADDRESS"
inside "$ask" | has HELLO "a WebSocket"
