# shellcheck shell=bash disable=SC2034 # the cases use what is set here
# For cases about detached runs and their states. Sourced after another lib.sh.
need tmux jq

# field WORKSPACE FILTER
field() { wsfs list --json | jq -rc --arg name "$1" ".[] | select(.name == \$name) | $2"; }
is() { [ "$(field "$1" .state)" = "$2" ]; }
printed() { wsfs attach "$1" | grep -F -- "$2"; }
lines() { [ "$(wc -l <"$1")" = "$2" ]; }

# The user's own tmux, which stands in for a terminal.
own_tmux() { tmux -f /dev/null -S "$T/tmux" "$@"; }
on_screen() { own_tmux capture-pane -p -t "$1" | grep -F -- "$2"; }
