#!/bin/bash
# The log folds model requests, MCP reads, ignored files and empty directories; its JSON does not.
source "${CASE_LIB%/*}/sandbox/lib.sh"
new_repo
echo PORT=1 >.env
start model
allow "$ADDRESS"
inside 'get -d x $ADDRESS/v1/messages; get -d x $ADDRESS/v1/messages' >/dev/null
W=$(wsfs path a)
mkdir "$W/build" "$W/.agents"
touch "$W/build/out"
rmdir "$W/.agents"
wsfs mcp --workspace a >/dev/null <<'MESSAGES'
{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"case","version":"1"}}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"read_file","arguments":{"path":"README"}}}
MESSAGES
sed -i s/1/2/ "$W/.env"
touch "$W/build/more"
inside 'get -d x $ADDRESS/v1/messages; get $ADDRESS/other; get -d x $ADDRESS/v1/messages' >/dev/null
same "(5 steps with only model requests, reads, ignored files, directories and temporary files; see --all)
step 6
    wrote    .env
(1 step with only ignored files; see --all)
step 8
    request  to a model (2 times)
    request  GET $ADDRESS/other 200" "$(wsfs log a --reverse | sed 's/^\(step [0-9]*\) .*/\1/')" "the log"
same "8 8" "$(wsfs log a --json | jq length) $(wsfs log a --all | grep -c ^step)" "all the steps"
same "step 8 step 6" "$(wsfs log a -n 2 | grep -o '^step [0-9]*' | xargs)" "the latest two"
same "step 3" "$(wsfs log a -- build/out | grep -o '^step [0-9]*')" "an ignored path that is asked for"
