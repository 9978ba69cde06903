#!/bin/bash
# --registry npm gives pnpm and both Yarns npm's mirror and its scopes, without their logins.
# shellcheck source=tests/cases/registry/lib.sh
source "${CASE_LIB%/*}/registry/lib.sh"
need npm pnpm yarn yarn-classic
echo '{"name": "app"}' >package.json
echo 'enableTelemetry: false' >.yarnrc.yml
touch yarn.lock
commit app
mirror scoped http
npm_package @corp/own
echo "@corp:registry=$LOGIN_URL/" >~/.npmrc
mirror public
npm_package tiny
printf 'registry=%s/\n%s/:_authToken=%s\n' "$URL" "${URL#*:}" "$SECRET" >>~/.npmrc
for program in npm pnpm yarn yarn-classic; do
	exits 0 wsfs run "$program" --registry npm -- sh -c "$program add tiny @corp/own"
	same 2 "$(jq '.dependencies | length' "$(wsfs path "$program")/package.json")" "what $program added"
done
guarded npm
same "" "$(allowed npm registry.npmjs.org registry.yarnpkg.com)" "public hosts beside a mirror"

same "$URL/other/" "$(NPM_CONFIG_REGISTRY=$LOGIN_URL/other/ wsfs run a --registry npm -- printenv npm_config_registry)" "a variable with a login"
# A feed's name may have an @, and a password a slash.
for pair in "$URL/feed@Release/ $URL/feed@Release/" "https://me:a/$SECRET@${URL#*//}/ $URL/"; do
	same "${pair#* }" "$(YARN_NPM_REGISTRY_SERVER=${pair% *} wsfs run a --registry npm -- printenv YARN_NPM_REGISTRY_SERVER)" "an address"
done
