#!/bin/bash
# In a delegated control group, the limits hold here and on a target, and leave no group behind.
# timeout: 200
source "$(dirname "$0")/lib.sh"
new_repo
limits_hold
same "" "$(find /sys/fs/cgroup/delegated -maxdepth 1 -name 'wsfs-run-*')" "groups that are left"
target
limits_hold --on far
