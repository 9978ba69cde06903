# The commands, their operands and options, and how each exits when it is misused.
source "${CASE_LIB%/*}/interface/lib.sh"
cd "$T"
export GIT_CEILING_DIRECTORIES=${T%/*}

# Shells call the hidden `complete`. The other hidden commands are for wsfs itself.
{ wsfs help --json; wsfs help complete --json; } | jq -s '.[0] + [.[1]]' >"$T/commands"
python3 "$INTERFACE/facts.py" commands <"$T/commands" >>"$T/facts"

# The parser must take what help lists, and the options that every command has.
while read -r name options; do
	# shellcheck disable=SC2086 # several words
	status "$name with every option" "$name" $options -C . --directory . --json -h --help
	status "$name with an unknown option" "$name" --no-such-option
done < <(jq -r '.[] | [.name, (.options[] | (if .value then "auto" else "" end) as $value |
	"--\(.name)", $value, (.letter | values | "-\(.)", $value))] | join(" ")' "$T/commands")

for words in approve 'diff a' 'fork a' fsck gc 'kill a' list 'log a' mcp 'merge a' 'path a' \
	'pull a' 'push a' 'restore a@1' 'review a' 'rm a' 'run a -- true' secrets 'snapshot a' stop \
	'try a -n 1 -- true' 'undo a' 'update a'; do
	# shellcheck disable=SC2086
	status "${words%% *} outside a repository" $words
done

status "--help" --help
status "--version, as text" --version
prints "--version, as text" "wsfs and the version" "wsfs $(wsfs --version --json | jq -r .version)"
wsfs --version --json | shape "--version"
status "help" help
jq 'map(select(.name == "merge"))' "$T/commands" | shape "help"
both "help COMMAND" help merge
status "help of an unknown command" help no-such-command
status "wsfs alone"
status "wsfs with an unknown command" no-such-command
status "complete" complete -- mer
holds "complete" "prints a word, a tab and a description" grep $'^merge\t.' "$T/stdout"
status "complete after a mistake" complete -- merge --no-such-option ''
compare
