# shellcheck shell=bash disable=SC2034 # the cases use what is set here
# For cases about the user's agents. A profile allows its vendor's hosts, so each case runs in a
# network of its own, where those names lead to mock-model.py.
if [ -z "${CASE_IS_OFFLINE:-}" ]; then
	as_root=()
	[ "$EUID" = 0 ] || as_root=(--map-root-user)
	CASE_IS_OFFLINE=1 exec unshare "${as_root[@]}" --net --mount bash "$0"
fi
# shellcheck source=tests/cases/sandbox/lib.sh
source "${CASE_LIB%/*}/sandbox/lib.sh"
need ip
ip link set lo up
unset "${!ANTHROPIC_@}" "${!CLAUDE@}" "${!OPENAI_@}" "${!CODEX_@}" "${!OPENCODE_@}" "${!GEMINI_@}" XDG_DATA_HOME
MODEL=$T/model

# start_model [PORT PEM]: sets PORT.
start_model() {
	mkdir -p "$MODEL"
	rm -f "$MODEL/port"
	touch "$MODEL/keys.log"
	echo '["the play is over"]' >"$MODEL/short.json"
	python3 "${CASE_LIB%/*}/mock-model.py" "${1:-0}" "$MODEL" "${@:2}" 2>>"$MODEL/err" &
	await test -s "$MODEL/port"
	PORT=$(<"$MODEL/port")
}

# start_vendors: the same, at the vendors' own names and at gateway.example.com.
start_vendors() {
	local names=(api.anthropic.com platform.claude.com api.openai.com chatgpt.com auth.openai.com gateway.example.com)
	echo "127.0.0.1 localhost ${names[*]}" >"$T/hosts"
	mount --bind "$T/hosts" /etc/hosts
	certify vendors "$(printf 'DNS:%s,' "${names[@]}")DNS:localhost"
	git config --global wsfs.net.allow 127.0.0.1
	start_model 443 "$T/vendors.pem"
}

# put PATH TEXT: a file in the user's home.
put() {
	mkdir -p "$(dirname "$HOME/$1")"
	printf '%s\n' "$2" >"$HOME/$1"
}

# sent PATTERN: the model has had a request whose "METHOD HOST PATH KEY" matches.
sent() { grep -qxE "$1" "$MODEL/keys.log" || fail "no request like '$1' in: $(cat "$MODEL/keys.log" "$T/out")"; }

# told TEXT...: the last request of the play "short" holds each.
told() {
	local text
	for text; do grep -qF -- "$text" "$MODEL/short.last" || fail "the model was not told '$text'"; done
}

# out_of_reach PROFILE SECRET...: none is in the sandbox's variables or anywhere in its home.
out_of_reach() {
	local secret
	wsfs run a --agent "$1" -- sh -c 'env; git config -l; find ~/ -type f -size -4M -exec cat {} +' >"$T/seen" 2>&1
	for secret in "${@:2}"; do
		! grep -aqF -- "$secret" "$T/seen" || fail "the sandbox has: $(grep -aF -- "$secret" "$T/seen" | cut -c1-200)"
	done
}

screen() { tmux -S "$T/tmux" "$@"; }

# opens_at_the_prompt WORKSPACE PROFILE PROMPT: the first thing that a person types goes to the model.
opens_at_the_prompt() {
	need tmux
	TERM=xterm-256color screen -f /dev/null new-session -d -x 120 -y 40 "wsfs run $1 --agent $2; sleep 60"
	shows "$3"
	screen send-keys -l "PLAY short"
	shows "PLAY short"
	sleep 1 # or Enter is taken for a part of a paste
	screen send-keys Enter
	shows "the play is over"
	wsfs kill "$1"
	screen kill-server
}

shows() {
	local tries
	for ((tries = 0; tries < 300; tries++)); do
		screen capture-pane -p >"$T/screen"
		! grep -qE "$1" "$T/screen" || return 0
		sleep 0.2
	done
	fail "no '$1' on the screen: $(grep . "$T/screen")"
}

# jwt CLAIMS
jwt() {
	local part
	for part in '{"alg":"RS256"}' "$1"; do printf %s "$part" | basenc -w0 --base64url | tr -d = && printf .; done
	token '' 43
}

# claude_login ACCESS REFRESH SECONDS_LEFT
claude_login() {
	put .claude/.credentials.json "$(jq -n --arg a "$1" --arg r "$2" --argjson e "$(((EPOCHSECONDS + $3) * 1000))" \
		'{claudeAiOauth: {accessToken: $a, refreshToken: $r, expiresAt: $e, subscriptionType: "max"}}')"
}
