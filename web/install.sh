#!/bin/sh
# usage: install.sh DIR
# Installs what the page's build needs, as the lockfile in DIR lists it, unless that has been done.
set -eu
cd "$1"
! cmp -s package-lock.json node_modules/.installed || exit 0
npm ci --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel=error
cp package-lock.json node_modules/.installed
