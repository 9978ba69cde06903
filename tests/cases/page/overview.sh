#!/bin/bash
# The overview follows the workspaces by itself, answers requests, and sets a try's attempts side by side.
# timeout: 300
source "${CASE_LIB%/*}/page/lib.sh"
new_repo
echo "API_TOKEN=$(token "" 30)" >.env
own_network
start api
git config wsfs.net.ask "$ADDRESS"
export ADDRESS
browse
