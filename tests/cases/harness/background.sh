#!/bin/bash
# A dev server outlives the call that started it, within bounds, and ends with the MCP server.
. "$CASE_LIB"
need node python3
new_repo
echo private >"$HOME/file"
node "${0%.sh}.mjs"
