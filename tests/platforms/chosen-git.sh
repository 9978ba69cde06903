#!/bin/bash
# The git that scripts/with-git chose is the one that runs: in a case, in wsfs, and in the sandbox.
# Otherwise the other cases would pass with the system's git, and prove nothing.
source "$CASE_LIB"
[ "${CHOSEN_GIT:-}" ] || fail "needs scripts/with-git"
new_repo
same "$CHOSEN_GIT" "$(git --version)" "git in a case"
same "$CHOSEN_GIT" "$("$(git --exec-path)/git" --version)" "the git that git runs"
wsfs fork a >/dev/null
wsfs doctor --json >"$T/doctor"
same "$CHOSEN_GIT" "$(jq -r '.checks[] | select(.name == "git").detail' "$T/doctor")" "git in wsfs"
same "$CHOSEN_GIT" "$(wsfs run a -- git --version)" "git in the sandbox"
# shellcheck disable=SC2016 # for the shell in the sandbox
same "$CHOSEN_GIT" "$(wsfs run a -- sh -c '"$(git --exec-path)/git" --version')" \
	"the git that git runs in the sandbox"
