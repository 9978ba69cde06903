#!/bin/bash
# A name resolves in the sandbox only if a rule covers it, and each refusal is in the log.
source "${CASE_LIB%/*}/home/lib.sh"
new_repo
wsfs fork a >/dev/null
named_server
allow "GET *.wsfs.test:$FILES_PORT/open/**"
allow whole.wsfs.test
direct() { run -- curl --noproxy '*' -s -m 20 -o /dev/null -w '%{http_code} %{exitcode}' "$@" 2>/dev/null || true; }
same "200 0" "$(direct "https://any.wsfs.test:$FILES_PORT/open/a")" "a name under a wildcard"
same "403 0" "$(direct "https://any.wsfs.test:$FILES_PORT/closed")" "another path"
same "200 0" "$(direct -X DELETE https://whole.wsfs.test/a)" "a host that is allowed whole"
same "000 6" "$(direct https://unlisted.example/)" "a name with no rule"
same "000 7" "$(direct https://whole.wsfs.test:8443/)" "a port with no rule"
same "403 0" "$(direct http://whole.wsfs.test/)" "plain HTTP"
[ "$(direct https://any.wsfs.test/open/a)" != "200 0" ] || fail "one rule's port served another's name"
[ "$(direct -H 'Host: whole.wsfs.test' "https://any.wsfs.test:$FILES_PORT/open/b")" != "200 0" ] ||
	fail "a request named another host than its greeting"
same "/open/a /a" "$(seen files .path)" "what arrived"
wsfs log a >"$T/log"
for refused in /closed unlisted.example whole.wsfs.test:8443 whole.wsfs.test:80; do
	grep refused "$T/log" | has "$refused" "the log"
done
# 127.0.0.1 stays the sandbox's own, also at a port that a rule has.
run -- python3 -c "import socket; socket.create_server(('127.0.0.1', $FILES_PORT))"
