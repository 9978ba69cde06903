# shellcheck shell=bash disable=SC2034 # the cases use what is set here
# What the cases about images and other machines share.
source "$CASE_LIB"
HERE=$(dirname "$CASE_LIB")/far

# target [NAME]: a target that is a directory here, $T/far. What it is sent is kept in $T/sent.
target() {
	mkdir -p "$T/far"
	# shellcheck disable=SC2016
	printf '#!/bin/bash\nexec "$@" < <(exec tee -a "%s/sent")\n' "$T" >"$T/transport"
	chmod +x "$T/transport"
	git config "wsfs.target.${1:-far}.command" "$T/transport"
	git config "wsfs.target.${1:-far}.directory" "$T/far"
}
far_tree() { echo "$T"/far/wsfs-*/tree; }
far() { timeout 100 wsfs run a --on far "$@"; }
said() { grep -qe "$1" "$T/out" || fail "no '$1' in: $(cat "$T/out")"; }
changes() { wsfs diff "${1:-a}" --name-status --no-renames 2>/dev/null | xargs; }

# soon COMMAND...: waits until it succeeds.
soon() {
	local limit=$((SECONDS + 60))
	until "$@" >/dev/null 2>&1; do
		[ "$SECONDS" -lt "$limit" ] || fail "never: $*; $(cat "$T/out" 2>/dev/null)"
		sleep 0.05
	done
}
is_gone() { ! pgrep -f "$1"; }

# listing DIR: every name, with its type, mode, target and contents.
listing() (
	cd "$1"
	find . -mindepth 1 \( -type f -printf '%p %m %s\0' -o -type l -printf '%p %l\0' -o -type d -printf '%p/ %m\0' \) | sort -z
	find . -type f -size -64M -print0 | sort -z | xargs -0r cksum
)
same_trees() { cmp -s <(listing "$1") <(listing "$2") || fail "$3: $(diff -a <(listing "$1" | tr '\0' '\n') <(listing "$2" | tr '\0' '\n') | head)"; }

# credential: a server at $ADDRESS that the proxy gives the key $SECRET, which .env has.
credential() {
	SECRET=$(token key_ 32)
	echo "API_KEY=$SECRET" >.env
	serve api
	git config wsfs.net.allow "GET $ADDRESS"
	git config wsfs.credential.api.host "$ADDRESS"
	git config wsfs.credential.api.env API_KEY
	git config wsfs.credential.api.file .env
}

# busybox_root DIR: a root filesystem with nothing but that.
busybox_root() {
	local tool
	need busybox
	! ldd "$(command -v busybox)" >/dev/null 2>&1 || fail "needs busybox-static"
	mkdir -p "$1"/{bin,etc,tmp,dev,proc,sys}
	cp "$(command -v busybox)" "$1/bin"
	for tool in $(busybox --list); do [ -e "$1/bin/$tool" ] || ln -s busybox "$1/bin/$tool"; done
	printf 'root:x:0:0::/root:/bin/sh\ndev:x:1000:1001::/home/dev:/bin/sh\n' >"$1/etc/passwd"
	printf 'root:x:0:\ndev:x:1001:\n' >"$1/etc/group"
}
