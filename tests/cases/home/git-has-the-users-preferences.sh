#!/bin/bash
# git in the sandbox has the user's aliases and tastes, and nothing that needs a key or a program of the host's.
source "$CASE_LIB"
new_repo
aliases=('!f() { git log -1 --format="%s \"$1\"" | tr a-z A-Z; }; f' 'log --graph --pretty=format:"%C(auto)%h %d %s %an <%ae>"'
	'!git branch --merged | grep -v "\*" | xargs -n 1 git branch -d' 'push --force-with-lease' 'commit --amend --no-edit'
	'!curl -H "Authorization: Bearer $GITHUB_TOKEN" https://api.example.com/user' 'for-each-ref --sort=-committerdate refs/heads/'
	'diff 4b825dc642cb6eb9a060e54bf8d69288fbee4904' 'push -u origin HEAD' $'!echo one\necho two')
for i in "${!aliases[@]}"; do git config --global "alias.a$i" "${aliases[i]}"; done
git config --global merge.conflictStyle zdiff3
git config --global color.diff.meta "yellow bold"
printf '[pull]\n\trebase\n' >>"$HOME/.gitconfig"
for key in commit.gpgSign core.pager credential.helper core.sshCommand user.signingKey; do git config --global $key true; done
same "$(git config --get-regexp '^alias')" "$(wsfs run a -- git config --get-regexp '^alias')" "aliases"
same 'START "NOW"' "$(wsfs run a -- git a0 now)" "an alias with quotes"
same "merge.conflictstyle zdiff3,color.diff.meta yellow bold,pull.rebase true" \
	"$(wsfs run a -- git config --get-regexp '^(merge|color|pull|commit|credential)\.|pager|sshcommand|signing' | paste -sd,)" "preferences"
