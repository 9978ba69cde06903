# shellcheck shell=bash
# For cases about what a sandbox has of the user's home and network.
source "${CASE_LIB%/*}/sandbox/lib.sh"

# named_server: a TLS server that the host knows as NAME.wsfs.test, at port 443 and at $FILES_PORT,
# by way of a proxy of its own. `run` is wsfs run in workspace a, in the network of those two.
named_server() {
	own_network
	certify files 'DNS:*.wsfs.test'
	start files
	FILES_PORT=$PORT
	PORT_443=$FILES_PORT start parent
	PARENT=http://$ADDRESS
}
run() { https_proxy=${PARENT:-} "${OFFLINE[@]}" wsfs run a "$@"; }

# in_background NAME SCRIPT [OPTION...]: a run in that workspace that lasts until it is killed.
in_background() {
	rm -f "$T/ready"
	wsfs run "$1" "${@:3}" -- sh -ec "$2; echo ready; exec sleep 600" >"$T/ready" &
	await grep -q ready "$T/ready"
}
