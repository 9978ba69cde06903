#!/bin/bash
# An ignored directory that cannot be read, on either side, stops no update and loses no file.
source "$(dirname "$CASE_LIB")/history/lib.sh"
new_repo
mkdir -p build/data node_modules/lib
echo old | tee build/data/file node_modules/lib/file >/dev/null
work_in a
chmod 0 build/data "$W/node_modules/lib"
echo new >node_modules/lib/file
exits 0 wsfs fork b
[ "$EUID" = 0 ] || said 'you may not read them: build/data'
exits 0 wsfs update a
same 0 "$(stat -c %a "$W/node_modules/lib")" "the mode in the workspace"
chmod 700 "$W/node_modules/lib" "$W/build/data"
same $'old\nnew' "$(cat "$W/build/data/file" "$W/node_modules/lib/file")" "the files"
