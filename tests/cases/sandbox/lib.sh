# shellcheck shell=bash disable=SC2034 # the cases use what is set here
# For cases about the sandbox and its proxy. Every server is the case's own, on loopback.
source "$CASE_LIB"
need curl python3 openssl jq
unset http_proxy https_proxy all_proxy no_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY
export HERE=${CASE_LIB%/*}/sandbox
git config --global wsfs.sandbox.share "$HERE"
git config --global wsfs.sandbox.env HERE

# await COMMAND...: until it succeeds.
await() {
	local tries
	for ((tries = 0; tries < 600; tries++)); do
		! "$@" >/dev/null 2>&1 || return 0
		sleep 0.05
	done
	fail "waited in vain for: $*"
}

# has TEXT WHAT: stdin holds the text.
has() {
	local got
	got=$(cat)
	[[ $got = *"$1"* ]] || fail "$2: no '$1' in: $got"
}

# certify NAME NAMES: a key and a certificate in $T/NAME.pem, from a CA that the host trusts.
certify() {
	local new=(openssl req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256)
	export SSL_CERT_FILE=$T/ca.pem
	[ -e "$T/ca.pem" ] || "${new[@]}" -subj /CN=ca -keyout "$T/ca.key" -out "$T/ca.pem" \
		-addext keyUsage=keyCertSign 2>/dev/null
	"${new[@]}" -subj "/CN=$1 server" -CA "$T/ca.pem" -CAkey "$T/ca.key" -keyout "$T/$1.pem" \
		-addext "subjectAltName=$2" -addext basicConstraints=CA:FALSE >"$T/$1.crt" 2>/dev/null
	cat "$T/$1.crt" >>"$T/$1.pem"
}

# start NAME: runs server.py, with TLS if there is a $T/NAME.pem. Sets PORT and ADDRESS.
start() {
	touch "$T/$1.log"
	"${OFFLINE[@]}" python3 "$HERE/server.py" "$T/$1" 2>"$T/$1.err" &
	await test -s "$T/$1.port"
	PORT=$(<"$T/$1.port")
	ADDRESS=127.0.0.1:$PORT
}

start_tls() {
	certify "$1" DNS:localhost,DNS:api.localhost,IP:127.0.0.1
	start "$1"
}

# api_repo: a repository, and a TLS server at $API to which API_KEY, worth $SECRET, is bound.
api_repo() {
	new_repo
	start_tls api
	API=localhost:$PORT
	SECRET=$(token key_ 32)
	export API_KEY=$SECRET
	git config wsfs.credential.api.host "$API"
	git config wsfs.credential.api.env API_KEY
}

allow() { git config --add wsfs.net.allow "$1"; }

# inside SCRIPT: runs it in workspace a, with even loopback going through the proxy. There `get` is
# curl, `status` prints only the status, `keyed` adds the key to either, and `send` is send.py.
inside() {
	wsfs run a --env no_proxy= --env "API=${API:-}" --env "ADDRESS=${ADDRESS:-}" -- bash -c '
		get() { curl -sS -m 60 "$@"; }
		send() { python3 "$HERE/send.py" "$@"; }
		status() { curl -s -m 60 -o /dev/null -w "%{http_code} " "$@"; }
		keyed() { "$@" -H "Authorization: Bearer $API_KEY"; }
		'"$1"
}

# seen NAME FILTER: jq's filter over the requests that a server has had, on one line.
seen() { jq -r "$2" "$T/$1.log" | paste -sd ' '; }
