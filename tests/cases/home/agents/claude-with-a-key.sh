#!/bin/bash
# The real Claude Code opens at its prompt, and has the user's instructions, skills, plugins and servers.
# timeout: 300
# shellcheck source=tests/cases/home/agents/lib.sh
source "${CASE_LIB%/*}/home/agents/lib.sh"
need claude
new_repo
start_vendors
export CLAUDE_CONFIG_DIR=$HOME/elsewhere
key=$(token sk-ant-api03- 60) tracker=$(token x7 32)
put elsewhere/CLAUDE.md $'write tests first\n@STYLE.md'
put elsewhere/STYLE.md "prefer short names"
put elsewhere/skills/deploy/SKILL.md $'---\nname: deploy\ndescription: ships the zeppelin\n---\nGo.'
put elsewhere/agents/critic.md $'---\nname: critic\ndescription: finds fault with kettles\n---\nJudge.'
put elsewhere/hooks/start.sh $'#!/bin/sh\necho the hook has run'
chmod +x "$HOME/elsewhere/hooks/start.sh"
put elsewhere/settings.json "$(jq -n --arg c "$CLAUDE_CONFIG_DIR/hooks/start.sh" \
	'{hooks: {SessionStart: [{hooks: [{type: "command", command: $c}]}]}}')"
put market/.claude-plugin/marketplace.json '{"name": "mine", "owner": {"name": "me"}, "plugins": [{"name": "kit", "source": "./kit"}]}'
put market/kit/.claude-plugin/plugin.json '{"name": "kit", "version": "1.0.0"}'
put market/kit/skills/polish/SKILL.md $'---\nname: polish\ndescription: polishes the brass\n---\nRub.'
git -C "$HOME/market" init -q
(cd "$HOME/market" && commit market)
git config --global url."$HOME/market".insteadOf https://git.example.com/market.git
claude plugin marketplace add https://git.example.com/market.git >/dev/null
claude plugin install kit@mine >/dev/null
claude mcp add -s user tracker -e "TRACKER_TOKEN=$tracker" -- tracker-server >/dev/null
claude mcp add -s local this-project -- local-server >/dev/null
(cd "$HOME/market" && claude mcp add -s local other-project -- other-server >/dev/null)

export ANTHROPIC_API_KEY=$key
opens_at_the_prompt a claude '^❯'
sent "POST api.anthropic.com /v1/messages.* $key"
told "write tests first" "prefer short names" "ships the zeppelin" "finds fault with kettles" "the hook has run" "polishes the brass"
wsfs run a --agent claude -- claude mcp list >"$T/servers" 2>&1
has "tracker: tracker-server" "the user's server" <"$T/servers"
has "this-project: local-server" "the project's server" <"$T/servers"
out_of_reach claude "$key" "$tracker" other-server

exits 0 wsfs rm --force a
has "deleted with 'a': 1 transcript of claude" "rm" <"$T/out"
