#!/bin/bash
# A forward leads to a port, another port or a socket, is in the log, and outlasts one of two runs.
source "${CASE_LIB%/*}/home/lib.sh"
new_repo
start service
mkdir "$T/sockets"
for name in db docker; do
	python3 -c 'import socket, sys
s = socket.socket(socket.AF_UNIX); s.bind(sys.argv[1]); s.listen()
while True:
    c = s.accept()[0]
    try: c.sendall(c.makefile("rb").read().upper())
    except OSError: pass
    c.close()' "$T/sockets/$name.sock" &
	await test -S "$T/sockets/$name.sock"
done
shout='import socket, sys
s = socket.socket(socket.AF_UNIX); s.connect(sys.argv[1]); s.sendall(b"quiet"); s.shutdown(1)
print(s.makefile().read())'
same QUIET "$(wsfs run a --forward "$T/sockets/db.sock" -- python3 -c "$shout" "$T/sockets/db.sock")" "a socket"
same db.sock "$(wsfs run a --forward "$T/sockets/db.sock" -- ls "$T/sockets")" "what is beside it"
wsfs run a --forward "5432:$ADDRESS" -- curl -fsS localhost:5432/moved | has /moved "another port"
wsfs log a | has "FORWARD $ADDRESS" "the log"
wsfs log a | has "FORWARD $T/sockets/db.sock" "the log"

git config wsfs.sandbox.forward "$PORT"
in_background a true
first=$!
wsfs run a -- sh -c "echo ready; read -r _; curl -fsS $ADDRESS/second" < <(await test -e "$T/go"; echo) >"$T/second" &
second=$!
await grep -q ready "$T/second"
exits 125 wsfs run a --forward "$PORT:$T/nothing" -- true
start other
exits 125 wsfs run a --forward "$(<"$T/service.port"):$ADDRESS" -- true
has "in another run" "one port for two services" <"$T/out"
kill "$first"
wait "$first" || true
touch "$T/go"
wait "$second"
has /second "after the first run ended" <"$T/second"
git config --unset wsfs.sandbox.forward

exits 0 wsfs run a --forward "$T/sockets/docker.sock" -- true
has "gives up the sandbox" "Docker's socket" <"$T/out"
ln -s "$PWD/.git/wsfs/socket" "$T/sockets/innocent"
for socket in "$PWD/.git/wsfs/socket" "$T/sockets/innocent"; do
	exits 125 wsfs run a --forward "$socket" -- touch ran
	has "must not see" "the daemon's socket" <"$T/out"
done
closed=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
for bad in "$closed" 0 70000 http 1:2 "$T/sockets/absent" "$T/service.log" ""; do
	exits 125 wsfs run a --forward "$bad" -- touch ran
	has "--forward: " "the message for '$bad'" <"$T/out"
done
[ ! -e "$(wsfs path a)/ran" ] || fail "a run with a bad forward started"
git config wsfs.sandbox.forward "$closed"
exits 0 wsfs run a -- true
has "wsfs.sandbox.forward $closed is left out" "a setting's closed port" <"$T/out"
git config wsfs.sandbox.forward nonsense
exits 125 wsfs run a -- true
