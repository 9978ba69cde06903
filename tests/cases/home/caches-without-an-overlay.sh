#!/bin/bash
# Where overlayfs cannot keep its changes in the store, caches are read-only, and doctor says so.
[ -n "${OWN_MOUNTS:-}" ] || OWN_MOUNTS=1 exec unshare --map-root-user --mount bash "$0"
source "${CASE_LIB%/*}/home/lib.sh"
mkdir -p "$T"/{lower,upper,work,overlay} "$HOME"/.cache/pip/{http,log}
mount -t overlay -o "userxattr,lowerdir=$T/lower,upperdir=$T/upper,workdir=$T/work" none "$T/overlay"
# shellcheck disable=SC2034 # new_repo reads it
REPO=$T/overlay/repo
new_repo
secret=$(token "" 24)
echo package >"$HOME/.cache/pip/http/a"
echo "$secret" >"$HOME/.cache/pip/log/a"
exits 1 env -u XDG_CACHE_HOME -u PIP_CACHE_DIR wsfs run a -- sh -c 'grep -R . ~/.cache/pip; touch ~/.cache/pip/http/b'
has http/a:package "the cache" <"$T/out"
has "is read-only" "the notice" <"$T/out"
absent "$secret" "$T/out"
same a "$(ls "$HOME/.cache/pip/http")" "the host's cache"
wsfs doctor | grep caches | has read-only doctor
