#!/bin/bash
# Any user can read a browser's command line, so what is there buys the token only once.
source "${CASE_LIB%/*}/page/lib.sh"
new_repo
mkdir "$T/bin"
# shellcheck disable=SC2016
printf '#!/bin/sh\necho "$1" >"%s/opened"\n' "$T" >"$T/bin/xdg-open"
chmod +x "$T/bin/xdg-open"
cd "$(wsfs fork a)"
PATH=$T/bin:$PATH DISPLAY=:none start_ui
cd "$REPO"
await test -s "$T/opened"
same "$ORIGIN/w/a#token=$TOKEN" "$(jq -r .url "$T/ui.json")" "the address, from inside a workspace"
absent "$TOKEN" "$T/opened"
ticket=$(sed "s|^$ORIGIN/w/a#token=||" "$T/opened")
TOKEN=$ticket api 401 workspaces >/dev/null
same "$TOKEN" "$(TOKEN=$ticket api 200 session '{}' | jq -r .token)" "what the ticket buys"
TOKEN=$ticket api 401 session '{}' >/dev/null
wsfs rm a
stop_ui
