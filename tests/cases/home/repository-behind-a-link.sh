#!/bin/bash
# The user reaches the repository through a symbolic link. That path leads to the workspace in the sandbox too.
source "$CASE_LIB"
mkdir "$T/disk"
ln -s disk "$T/work"
# shellcheck disable=SC2034 # new_repo reads it
REPO=$T/work/repo
new_repo
printf '#!/bin/sh\ncat "%s/README"\n' "$PWD" >tool
chmod +x tool
same hello "$(./tool)" "on the host"
same hello "$(wsfs run a -- ./tool)" "what a tool with the user's path reads"
