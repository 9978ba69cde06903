#!/bin/bash
# What wsfs commits is signed, the agent's unsigned commits are named, and a failed signature writes nothing.
source "$(dirname "$CASE_LIB")/history/lib.sh"
need ssh-keygen
new_repo
echo private >NOTES
work_in a
echo one >"$W/one"
inside commit one
echo two >"$W/two"
ssh-keygen -q -t ed25519 -N '' -f "$HOME/signing"
git config gpg.format ssh
git config user.signingKey "$HOME/absent"
git config commit.gpgSign true
exits 2 wsfs merge a --branch pr
said 'cannot sign'
same '' "$(git branch --list pr)" "the branch after the failure"

git config user.signingKey "$HOME/signing"
echo "test@example.com $(cat "$HOME/signing.pub")" >"$HOME/signers"
git config gpg.ssh.allowedSignersFile "$HOME/signers"
exits 0 wsfs merge a --branch pr
said "1 of the workspace's is not ($(inside git rev-parse --short=12 HEAD))"
same 'G N' "$(git log --format='%G?' main..pr | xargs)" "the signatures"
wsfs merge a --branch clean --clean
same 'G G' "$(git log --format='%G?' main..clean | xargs)" "those of rewritten commits"
same "$(inside git log -1 --format='%an %ae %at %B')" "$(git log -1 --format='%an %ae %at %B' clean^)" "the author and message"
tip=$(git rev-parse clean)
wsfs merge a --branch clean --clean
same "$tip" "$(git rev-parse clean)" "the branch after a run with nothing new"
