#!/bin/bash
# A checkout of another account that safe.directory admits, as in a container, is usable in a workspace.
source "$CASE_LIB"
new_repo
# Only root can give a checkout away. For another user, git is told to take it for someone else's.
if [ "$EUID" = 0 ]; then chown -R 1000:1000 .; else export GIT_TEST_ASSUME_DIFFERENT_OWNER=1; fi
exits 128 git status
exits 2 wsfs fork a
grep -q safe.directory "$T/out" || fail "the refusal does not name the setting: $(<"$T/out")"
git config --global safe.directory "$REPO"
exits 0 git status
W=$(wsfs fork a)
same "" "$(env -u GIT_TEST_ASSUME_DIFFERENT_OWNER git -C "$W" status --short 2>&1)" "git's status in the mount"
exits 0 wsfs run a -- git status
exits 0 wsfs run a -- sh -c 'echo more >>README && mkdir new && echo new >new/file && git commit -qam work'
exits 0 wsfs merge a
same "$(stat -c %u:%g .)" "$(stat -c %u:%g README new new/file | sort -u)" "the owner of what was merged"
exits 0 git status
