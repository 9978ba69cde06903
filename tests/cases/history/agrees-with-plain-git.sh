#!/bin/bash
# Seeded random git on both sides, between updates and merges; see random_git.py.
source "$CASE_LIB"
python3 "$(dirname "$CASE_LIB")/history/random_git.py" "$T" "${SEED:-1}" "${ROUNDS:-8}"
