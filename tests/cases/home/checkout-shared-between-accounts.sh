#!/bin/bash
# An ordinary user forks, runs and merges in a checkout that is open to all. Started by root, the case
# makes that checkout root's.
source "$CASE_LIB"
if [ "${SHARED_CHECKOUT:-}" ]; then
	use_repo "$SHARED_CHECKOUT"
else
	new_repo --shared=0666
	chmod -R a+rwX .
fi
if [ "$EUID" = 0 ]; then
	chmod a+x "$T"
	# shellcheck disable=SC2153 # lib.sh sets it
	SHARED_CHECKOUT=$REPO "${CASE_LIB%/*}/../../scripts/as-user" "${CASE_LIB%/*}/run" "$0"
	same "hello more" "$(paste -sd ' ' README)" "what the other account merged"
	# shellcheck disable=SC2034 # the clean-up reads it
	REPOS=()
	exit
fi
git config --global safe.directory "$PWD"
W=$(wsfs fork a)
same "" "$(git -C "$W" status --short 2>&1)" "git's status in the mount"
exits 0 wsfs run a -- sh -c 'echo more >>README && chmod +x src/a.txt && git commit -qam work'
same "README src/a.txt" "$(git -C "$W" diff --name-only HEAD^ | paste -sd ' ')" "the commit"
exits 0 wsfs merge a
same "hello more" "$(paste -sd ' ' README)" "what was merged"
