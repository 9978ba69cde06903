#!/bin/bash
# In a scope of a real user manager the limits hold.
# timeout: 200
source "$(dirname "$0")/lib.sh"
new_repo
export XDG_RUNTIME_DIR=/run/user/$EUID
soon busctl --user status
limits_hold
exits 0 wsfs run a --pids 20 -- find /sys/fs/cgroup -name 'wsfs-run-*.scope'
said "manager/.*scope"
