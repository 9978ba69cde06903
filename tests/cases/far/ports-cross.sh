#!/bin/bash
# Published ports lead to a far server, before its start or after. The proxy's rules hold there.
source "$(dirname "$CASE_LIB")/far/lib.sh"
need curl jq python3
new_repo
target
credential
allowed=$ADDRESS
serve other
exits 0 far -- curl -s --noproxy "" "http://$ADDRESS/"
same "" "$(<"$T/other.log")" "what a host received that is not allowed"
said "$ADDRESS"
exits 0 far -- sh -c "seq 40 | xargs -P 20 -I{} curl -fso /dev/null --noproxy '' http://$allowed/{}"
same 40 "$(wc -l <"$T/api.log")" "requests at once"

port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
head -c 5M /dev/urandom >"$(wsfs path a)/big"
wsfs run a --on far --publish "0:$port" -- python3 -m http.server -b 127.0.0.1 "$port" >"$T/out" 2>&1 &
soon grep -q "leads to" "$T/out"
first=$(sed -n 's/.*127.0.0.1:\([0-9]*\) leads.*/\1/p' "$T/out")
soon curl -fs --noproxy '*' "http://127.0.0.1:$first/README"
later=$(wsfs publish a "0:$port" --json | jq .port)
curl -fs --noproxy '*' "http://127.0.0.1:$later/big" | cmp - "$(wsfs path a)/big"
# A run here has a network of its own, and does not join the relay's, which is the host's.
exits 7 wsfs run a -- curl -s --noproxy '*' "http://$ADDRESS/"
wsfs kill a
soon sh -c "! curl -s --noproxy '*' http://127.0.0.1:$later/; [ \"\$(wsfs list --json | jq '.[0].ports | length')\" = 0 ]"
