#!/bin/bash
# Each Yarn follows the mirror in its own settings, also where that is on the host's 127.0.0.1.
# shellcheck source=tests/cases/registry/lib.sh
source "${CASE_LIB%/*}/registry/lib.sh"
need npm yarn yarn-classic
echo '{"name": "app"}' >package.json
echo 'enableTelemetry: false' >.yarnrc.yml
touch yarn.lock
commit app
mirror npm
echo "registry=$URL/" >~/.npmrc
mirror classic https 127.0.0.1
npm_package old
echo "registry \"$LOGIN_URL/\"" >~/.yarnrc
mirror scoped
npm_package @corp/own
printf 'npmScopes:\n  corp:\n    npmRegistryServer: %s\n' "$URL" >~/.yarnrc.yml
mirror berry https 127.0.0.1
npm_package new
printf 'npmRegistryServer: "%s"\nnpmAuthToken: %s\n' "$URL" "$SECRET" >>~/.yarnrc.yml
exits 0 wsfs run a --registry npm -- yarn add new @corp/own
exits 0 wsfs run b --registry npm -- yarn-classic add old
guarded npm

echo 'npmScopes: [' >~/.yarnrc.yml
exits 0 wsfs run a --registry npm -- true
has "$HOME/.yarnrc.yml" "the warning of a broken file" <"$T/out"
