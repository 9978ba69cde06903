#!/bin/bash
# Where reftable is the default, as in git 3.0, a clone made in a workspace is not taken for work.
source "$CASE_LIB"
git init -q --ref-format=reftable "$T/probe" 2>/dev/null || fail "needs git 2.45"
git config --global init.defaultRefFormat reftable
export GIT_DEFAULT_REF_FORMAT=reftable
git init -q "$T/library"
git -C "$T/library" commit -q --allow-empty -m start
new_repo
W=$(wsfs fork a)
git clone -q "$T/library" "$W/build/library"
echo 41 >>"$W/src/a.txt"
exits 0 wsfs merge a
exits 0 wsfs rm a
