#!/bin/bash
# Past wsfs.scanLimit, fork says once what it did not search. Configuration is searched all the same.
source "$(dirname "$CASE_LIB")/masking/lib.sh"
new_repo
deep=$(token ghp_ 36) setting=$(token x7 24) logged=$(token ghp_ 36)
mkdir -p deep/er build
{ seq 20000 && echo "$deep"; } >deep/er/long.txt
echo "password: $setting" >deep/er/config.yml
commit deep
git config wsfs.scanLimit 10k
exits 0 wsfs fork a
said 'not searched for tokens.*wsfs.scanLimit.* deep/'
work_in a
grep -qF "$deep" "$W/deep/er/long.txt"
absent "$setting" "$W"
exits 1 wsfs secrets a --exit-code
said 'deep/er/long.txt:20001'
exits 0 wsfs fork b
! grep -q 'not searched' "$T/out" || fail "it is said twice"

git config --unset wsfs.scanLimit
{ seq 500000 && printf 'retry\033[0m%s\n' "$logged"; } >build/large.log
work_in c
absent "$deep" "$W"
absent "$logged" "$W"
same "$(wc -c <build/large.log)" "$(wc -c <"$W/build/large.log")" "the log's size"
