#!/bin/bash
# The other cases here also hold when the daemon and its keeper die together, and only the disk is left.
# timeout: 480
set -e
for case in "${0%/*}"/*.sh; do
	[ "$case" -ef "$0" ] || DEATH=both bash "$case"
done
