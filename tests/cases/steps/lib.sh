# shellcheck shell=bash
# For cases about marks and turns. Each plays in a sandbox, as workspace a, and in a mount, as b.
source "$CASE_LIB"
need jq

# in_both SCRIPT
in_both() {
	wsfs run a -- bash -ec "$1"
	local mount
	mount=$(wsfs fork b)
	bash -ec "cd '$mount'; $1"$'\n:'
}

# has_steps WANTED: each workspace's steps that wrote, as "TITLE=PATH,PATH" on a line each.
has_steps() {
	local name
	for name in a b; do
		same "$1" "$(wsfs log $name --json | jq -r '.[] | select(.paths != []) | "\(.title)=\(.paths | join(","))"')" \
			"the steps of $name"
	done
}

# hook EVENT ID TOOL INPUT, for those scripts: as an agent would, through a shell of its own.
export HOOK='hook() { jq -n --arg e $1 --arg id "$2" --arg tool "${3:-}" --argjson input "${4:-null}" \
	"{hook_event_name: \$e, tool_use_id: \$id, tool_name: \$tool, tool_input: \$input, cwd: \"$PWD\"}" | sh -c "wsfs mark --hook; :"; }'
