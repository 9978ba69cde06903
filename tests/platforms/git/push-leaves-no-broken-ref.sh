#!/bin/bash
# git 2.56 takes a URL for the remote that has it, and records a push under that remote's refspecs.
# A push must leave no ref whose commit the repository never received.
source "$CASE_LIB"
printf 'git version 2.56\n%s\n' "$(git --version)" | sort -CV || fail "needs git 2.56"
new_repo
git init -q --bare "$T/remote.git"
git remote add origin "$T/remote.git"
git push -q origin main
git config --add remote.origin.fetch '+refs/wsfs/*:refs/wsfs/*'
echo work >>"$(wsfs fork a)/README"
exits 0 wsfs push a
exits 0 git log --all
exits 0 git gc -q
exits 0 git fsck
