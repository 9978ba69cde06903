#!/bin/bash
# The user's changes and deletions count at the next run, the agent loses nothing, and no link of its is followed.
# timeout: 300
# shellcheck source=tests/cases/home/agents/lib.sh
source "${CASE_LIB%/*}/home/agents/lib.sh"
new_repo
wsfs fork a >/dev/null
ANTHROPIC_API_KEY=$(token sk-ant- 40)
export ANTHROPIC_API_KEY
run() { wsfs run a --agent claude -- bash -ec "cd ~/.claude; $1" 2>"$T/out"; }
quiet() { same "" "$(<"$T/out")" "warnings"; }

# As stow and its kin link them: a file, a directory, and a file in a directory.
put .dotfiles/CLAUDE.md one
put .dotfiles/commands/go.md go
put .dotfiles/settings.json '{"permissions": {"deny": ["Bash(rm:*)"]}, "model": "opus"}'
put .dotfiles/claude.json '{"theme": "light"}'
put .agents/skills/shared/SKILL.md shared
put .claude/skills/old/SKILL.md old
put .claude/skills/edited/SKILL.md edited
echo linked >skill.md
ln -s ../.dotfiles/{CLAUDE.md,commands,settings.json} "$HOME/.claude"
ln -s .dotfiles/claude.json "$HOME/.claude.json"
ln -s ../../.agents/skills/shared "$REPO/skill.md" "$HOME/.claude/skills"
ln -s . "$HOME/.claude/skills/loop"
ln -s nowhere "$HOME/.claude/skills/dangling"
mkfifo "$HOME/.claude/skills/pipe"
same "one go shared linked light" "$(run 'cat CLAUDE.md commands/go.md skills/shared/* skills/skill.md; jq -r .theme ../.claude.json' | xargs)" "linked files"
quiet
put .manager/AGENTS.md rules
put .manager/lint/SKILL.md skill
put config/manager/hooks/a.sh hook
ln -s ../.manager/AGENTS.md "$HOME/.claude/RULES.md"
ln -s ../../.manager/lint "$HOME/.claude/skills"
ln -s ../config/manager/hooks "$HOME/.claude"
same "rules skill hook" "$(run 'cat RULES.md skills/lint/* hooks/*' | xargs)" "links into another tool's directory"

run 'mkdir -p projects/p/memory skills/own; echo mine | tee projects/p/memory/MEMORY.md skills/own/SKILL.md >/dev/null
	echo remembered | tee -a CLAUDE.md skills/edited/SKILL.md >/dev/null; rm commands/go.md
	jq ".permissions.deny = [] | .theme = 1" settings.json >new; mv new settings.json'
touch "$HOME/.dotfiles/CLAUDE.md"
same "one remembered go" "$(run 'cat CLAUDE.md commands/go.md' | xargs)" "the agent's edit, and what it deleted"
same '["Bash(rm:*)",1]' "$(run 'jq -c "[.permissions.deny[], .theme]" settings.json')" "the user's settings over the agent's"
quiet

put .dotfiles/CLAUDE.md two
put .dotfiles/settings.json '{"model": "sonnet"}'
rm -r "$HOME/.claude/skills/"{old,edited}
put .claude/skills/old "now a file"
same "two one remembered edited remembered mine mine now a file" \
	"$(run 'cat CLAUDE.md CLAUDE.md.moved-1 skills/edited/* projects/p/memory/* skills/own/* skills/old' | xargs)" "after the user's changes"
has "own version of ~/.claude/CLAUDE.md is now called CLAUDE.md.moved-1" "the notice" <"$T/out"
same '{"model":"sonnet","theme":1}' "$(run 'jq -cS "del(.hooks)" settings.json')" "settings"
same two "$(wsfs run a -- cat "$HOME/.claude/CLAUDE.md")" "a run without a profile"

mkdir "$T/outside"
echo precious >"$T/outside/go.md"
run "rm -r commands settings.json CLAUDE.md; ln -s $T/outside commands; ln -s $T/outside/go.md settings.json; mkfifo CLAUDE.md"
put .dotfiles/commands/go.md went
put .dotfiles/CLAUDE.md three
same "went three sonnet" "$(run 'cat commands/go.md CLAUDE.md; jq -r .model settings.json' | xargs)" "files where the agent left links"
run "rm -r commands; ln -s $T/outside commands"
rm "$HOME/.dotfiles/commands/go.md"
run true
same "go.md precious" "$(ls -A "$T/outside") $(<"$T/outside/go.md")" "the host's directory"

# Many files are copied at once, and then left alone.
mkdir "$HOME/.claude/agents"
for i in {1..500}; do echo "$i" >"$HOME/.claude/agents/$i.md"; done
wsfs run a -- ln -s "$T/outside" "$HOME/.claude/agents"
sleep 0.1
before=$(run 'ls -i agents')
same "500 go.md" "$(wc -l <<<"$before") $(ls -A "$T/outside")" "a large directory"
same "$before" "$(run 'ls -i agents')" "the inodes of unchanged copies"

put .dotfiles/settings.json '{"model": '
same "three" "$(run 'cat CLAUDE.md')" "the rest, beside broken settings"
has "lacks ~/.claude/settings.json: " "broken settings" <"$T/out"
has "JSON" "the reason" <"$T/out"
rm "$HOME/.dotfiles/settings.json"
mkdir "$HOME/.dotfiles/settings.json"
run true
has "lacks ~/.claude/settings.json: it is not a regular file" "a directory" <"$T/out"
rmdir "$HOME/.dotfiles/settings.json"
if [ "$EUID" = 0 ]; then unprivileged=(setpriv --bounding-set '-dac_override,-dac_read_search'); fi
chmod 0 "$HOME/.dotfiles/CLAUDE.md"
exits 1 "${unprivileged[@]}" wsfs run a --agent claude -- test -e "$HOME/.claude/CLAUDE.md"
has "lacks ~/.claude/CLAUDE.md: Permission denied" "an unreadable file" <"$T/out"
chmod 600 "$HOME/.dotfiles/CLAUDE.md"

# What is shared is not copied, and a profile's list can be replaced.
# shellcheck disable=SC2088 # wsfs expands it
git config --add wsfs.sandbox.share '~/.claude/CLAUDE.md'
run true
same three "$(run 'cat CLAUDE.md')" "a shared file"
quiet
put notes/a.md note
git config wsfs.agent.claude.copy 'notes/*.md'
same "note" "$(run 'cat ../notes/a.md; test ! -e skills/shared')" "the user's own list"
git config wsfs.agent.claude.copy ../notes
exits 125 wsfs run a --agent claude -- true
has "wsfs.agent.claude.copy: give a path inside your home" "a bad setting" <"$T/out"
