#!/bin/bash
# A script that a git setting runs is held, however it is named. A file that it only writes is not.
source "$CASE_LIB"
new_repo
mkdir 'my scripts'
touch 'my scripts/check' plain from-top
commit scripts
git config filter.x.clean '"./my scripts/check" >README'
git config diff.x.textconv 'sh plain'
# shellcheck disable=SC2016 # for git's shell
git config merge.x.driver '"$(git rev-parse --show-toplevel)/from-top" %A'
W=$(wsfs fork a)
(cd "$W" && echo changed | tee 'my scripts/check' plain from-top >README)
exits 1 wsfs merge a
same $'from-top\nmy scripts/check\nplain' "$(sed -n 's/^wsfs: held: \([^:]*\):.*/\1/p' "$T/out" | sort)" "what is held"
