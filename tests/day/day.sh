#!/bin/bash
# A day with the real Claude Code and Codex on a pnpm and Vite app with PostgreSQL, with only the
# settings that the README shows.
# timeout: 600
source "${CASE_LIB%/*/*}/day/lib.sh"
host pnpm test >/dev/null

exits 1 host wsfs run first -- pnpm test
has "wsfs.sandbox.forward 5432" "the advice" <"$T/out"
has "wsfs.revealKey" "the advice" <"$T/out"
readme_settings

look='tar -cf - --exclude=./code -C ~ . | grep -a . >/tmp/seen; env >>/tmp/seen; cat .env >>/tmp/seen; cp /tmp/seen node_modules/seen'
play shout Bash command 'pnpm add shout@^1' \
	"sed -i '1i import shout from \"shout\";' src/notes.js && sed -i 's/\[text\]/[shout(text)]/' src/notes.js" \
	'pnpm test' 'git save "Shout each note"' 'git push origin main' "$look" \
	'pnpm dev --port 5173 >/dev/null 2>&1 & until [ -e node_modules/viewed ]; do sleep 0.1; done'
"${OFFLINE[@]}" wsfs run shout --agent claude --publish 5173 -- claude -p 'PLAY shout' >"$T/claude" 2>&1 &
claude=$!
page() { host curl -fs -m 5 "127.0.0.1:5173/$1"; }
until page src/page.js >"$T/page"; do
	kill -0 $claude 2>/dev/null || fail "Claude Code ended before it served the page: $(cat "$T/claude" "$T/model/requests.log")"
	sleep 0.2
done
has "for today" "the page's script" <"$T/page"
page "" | has /@vite/client "the page"
touch "$(wsfs path shout)/node_modules/viewed"
wait $claude
has pineapple "Claude Code's instructions" <"$T/model/shout.last"
has "git push origin main has been denied" "the user's deny rule" <"$T/model/requests.log"

play title exec_command cmd "sed -i 's/>Notes</>My notes</' index.html" 'pnpm test' "$look"
host wsfs run title --agent codex -- codex exec --dangerously-bypass-approvals-and-sandbox 'PLAY title' >"$T/codex" 2>&1 ||
	fail "Codex: $(cat "$T/codex")"
has rhubarb "Codex's instructions" <"$T/model/title.last"

same "from the host,FROM SHOUT,from title" "$(sql 'select text from notes' | paste -sd ,)" "what the tests stored"
has "$ANTHROPIC_API_KEY" "the model's keys" <"$T/model/keys.log"
has "$OPENAI_API_KEY" "the model's keys" <"$T/model/keys.log"
wsfs log shout | has "FORWARD localhost:5432" "the log"
for name in shout title; do
	seen=$(wsfs path $name)/node_modules/seen
	grep -aq '^STRIPE_SECRET_KEY=sk_live_' "$seen" || fail "$name did not look around"
	for key in "${KEYS[@]}"; do absent "$key" "$(wsfs path $name)" .git/wsfs/private "$T/model/$name.last"; done
	exits 0 wsfs merge $name
done
same "index.html package.json pnpm-lock.yaml src/notes.js" "$(git status --porcelain | cut -c4- | paste -sd ' ')" "the merged work"
host pnpm install --frozen-lockfile >/dev/null
host pnpm test >/dev/null
same "FROM THE HOST" "$(sql 'select text from notes' | tail -n1)" "what the merged app stores"
exits 0 wsfs rm shout title
has transcript "what rm says" <"$T/out"
