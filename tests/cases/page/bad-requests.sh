#!/bin/bash
# A request that is malformed, too large or out of range gets its reason, and the server goes on.
source "${CASE_LIB%/*}/page/lib.sh"
new_repo
start_ui --no-open
same "[]" "$(api 200 workspaces)$(api 200 requests | tr -d '[]')" "no workspaces"
[ ! -e .git/wsfs ] || fail "a look has made a store"
exits 2 wsfs ui --port "$UI_PORT"
has "without --port" "a port that is taken" <"$T/out"
exits 2 wsfs ui --port 65536
exits 2 wsfs ui nothing
has "no workspace" "an unknown name" <"$T/out"

echo changed >"$(wsfs fork a)/README"
review=$(open_review a)
# refused STATUS TEXT PATH [BODY]
refused() { api "$1" "${@:3}" | jq -r .error | has "$2" "the reason for $3"; }
refused 404 "no GET call" nothing
refused 404 "no POST call" workspaces '{}'
refused 400 "no JSON object" comparisons '{"workspace":'
refused 400 "no JSON object" comparisons '[]'
refused 400 "no JSON object" comparisons '{"workspace": "a\u0000"}'
refused 400 "must be a string" comparisons '{"workspace": 1}'
refused 400 "not a valid" comparisons '{"workspace": "a@base"}'
refused 404 "no workspace" comparisons '{"workspace": "a", "other": "nothing"}'
refused 404 "step 99" comparisons '{"workspace": "a", "step": 99}'
refused 410 "no longer holds" comparisons/1/files/0
refused 404 "none has the index" "$review/files/1"
refused 400 "not a number" "$review/files/-1"
refused 400 "verdict" "$review/decide" '{"file": 0, "verdict": "maybe"}'
refused 400 "file" "$review/decide" '{"verdict": "accepted"}'
refused 400 "whole number" "$review/decide" '{"file": -1, "verdict": "accepted"}'
refused 400 "hold" "$review/approve" '{"hold": 0}'
refused 400 "no line 9" "$review/comments" '{"file": 0, "line": 9, "text": "x"}'
refused 404 "no comment" "$review/comments/..%2F/resolve" '{}'
refused 400 "name of a branch" "$review/branch" '{"branch": "-x"}'
refused 400 "not a valid" workspaces/--help/undo '{"step": 1}'
refused 400 "not a valid" workspaces/a/fork '{"name": "--at=/tmp/x", "point": "1"}'
refused 400 "either" workspaces/a/undo '{}'
refused 404 "merge" workspaces/a/revert '{}'
refused 409 "no open comments" workspaces/a/send '{}'
refused 404 "request" requests/abcdef '{"allow": true}'
step=$(api 200 comparisons '{"workspace": "a", "step": 1}' | jq -r .id)
refused 400 "no review" "comparisons/$step/merge" '{}'

head -c 3M /dev/zero >"$T/large"
api 413 comparisons "@$T/large" | has "Too Large" "a large body"
api 400 workspaces '' -H "X-Long: $(head -c 70000 /dev/zero | tr '\0' x)" >/dev/null
# raw TEXT: prints the status line of the reply.
raw() { exec 3<>"/dev/tcp/127.0.0.1/$UI_PORT" && printf '%b' "$1" >&3 && head -n1 <&3 && exec 3>&-; }
raw 'nonsense\r\n\r\n' | has " 400 " "no HTTP"
raw 'GET /api/workspaces HTTP/1.0\r\n\r\n' | has " 403 " "no Host"
raw "GET /../../etc/passwd HTTP/1.1\r\nHost: localhost:$UI_PORT\r\n\r\n" | has " 200 " "any other path is the page"
# A client that leaves before its answer.
printf 'GET /api/secrets HTTP/1.1\r\nHost: localhost:%s\r\nAuthorization: Bearer %s\r\n\r\n' "$UI_PORT" "$TOKEN" \
	>"/dev/tcp/127.0.0.1/$UI_PORT"
for foreign in null "http://127.0.0.1:1" "https://127.0.0.1:$UI_PORT"; do
	api 403 "$review/merge" '{}' -H "Origin: $foreign" >/dev/null
done
curl -sI --noproxy '*' "$ORIGIN/" | has "default-src 'none'" "the policy"

api 200 "$review/files/0" | has changed "the file, after all that"
same "" "$(git status --porcelain)" "the working tree"
stop_ui
