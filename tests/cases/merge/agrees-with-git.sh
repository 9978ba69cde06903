#!/bin/bash
# Seeded random edits on both sides merge as git merges them; see random_edits.py.
source "$CASE_LIB"
# timeout: 400
new_repo
python3 "$(dirname "$CASE_LIB")/merge/random_edits.py" "${SEED:-1}" "${ROUNDS:-12}"
# A small binary file is renamed and changed on one side, and deleted on the other.
[ -n "${SEED:-}" ] || python3 "$(dirname "$CASE_LIB")/merge/random_edits.py" 185 1
