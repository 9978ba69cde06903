#!/bin/bash
# Random operations, with mmap, unlinked files and threads, notice no kill at a random point.
source "$CASE_LIB"
need python3
here=$(dirname "$(readlink -f "$0")")
new_repo
git config wsfs.keep 0
mkdir -p tree/a/b "$T/plain"
seq 1 30000 >tree/b
seq 1 50 >tree/a/b/c
commit tree
python3 "$here/model-through-kills.py" "${SEED:-1}" $((40 * ${SCALE:-1})) "$T/plain"
exits 0 wsfs fsck
