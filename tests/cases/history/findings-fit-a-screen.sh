#!/bin/bash
# Hundreds of findings are told as directories and counts, and the JSON has each.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
mkdir -p one/deep two
seq 2 | tee one/deep/{1..200} two/{1..100} >/dev/null
commit many
work_in a
echo agent | tee "$W"/one/deep/* "$W"/two/* >/dev/null
echo user | tee one/deep/* two/* >/dev/null
exits 1 wsfs merge a
said 'conflict: one/deep/ (200 paths), two/ (100 paths): both sides'
same 2 "$(wc -l <"$T/out")" "the lines"
exits 1 wsfs merge a --json
same 300 "$(jq '.findings | length' "$T/out")" "the findings"
