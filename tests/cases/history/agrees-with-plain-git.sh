#!/bin/bash
# Seeded random git on both sides, between updates and merges; see random_git.py.
source "$CASE_LIB"
python3 "$(dirname "$CASE_LIB")/history/random_git.py" "$T" "${SEED:-1}" "${ROUNDS:-8}"
# A conflict in an update from another branch, and a stash of untracked files under one long step.
[ -n "${SEED:-}" ] || for seed in 6039 6635; do
	python3 "$(dirname "$CASE_LIB")/history/random_git.py" "$T" $seed 1
done
