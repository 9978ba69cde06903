# shellcheck shell=bash
# start_sshd: after own_network, makes the target "far" a real sshd there, whose account has its home
# in $T/far-home. The latest ssh's process is in $T/ssh.pid, and none connects while $T/down exists.
start_sshd() {
	local key
	need ssh ssh-keygen /usr/sbin/sshd
	mkdir -p "$T"/{bin,far,far-home}
	for key in host user; do ssh-keygen -qN '' -t ed25519 -f "$T/$key-key"; done
	cat >"$T/sshd_config" <<-END
	ListenAddress 127.0.0.1:2222
	HostKey $T/host-key
	AuthorizedKeysFile $T/user-key.pub
	PidFile none
	StrictModes no
	UsePAM no
	PasswordAuthentication no
	MaxStartups 2
	AcceptEnv *
	SetEnv HOME=$T/far-home CASE_MARK=$T PATH=$PATH
	END
	cat >"$T/ssh_config" <<-END
	Host box
	HostName 127.0.0.1
	Port 2222
	Host *
	IdentityFile $T/user-key
	UserKnownHostsFile $T/known_hosts
	StrictHostKeyChecking accept-new
	LogLevel ERROR
	SendEnv API_KEY
	END
	cat >"$T/bin/ssh" <<-END
	#!/bin/bash
	echo \$\$ >"$T/ssh.pid"
	[ ! -e "$T/down" ] || set -- -p 1 127.0.0.1
	[ /proc/self/ns/net -ef /proc/${OFFLINE[2]}/ns/net ] || enter="${OFFLINE[*]}"
	exec \$enter "$(command -v ssh)" -F "$T/ssh_config" "\$@"
	END
	chmod +x "$T/bin/ssh"
	PATH=$T/bin:$PATH
	# As root it needs a directory in /run.
	local sshd=(/usr/sbin/sshd -D -f "$T/sshd_config" -E "$T/sshd.log")
	# shellcheck disable=SC2016
	[ "$EUID" != 0 ] || sshd=(unshare --mount sh -c 'mount -t tmpfs -o mode=755 run /run && mkdir /run/sshd && exec "$@"' - "${sshd[@]}")
	"${OFFLINE[@]}" "${sshd[@]}" &
	until ssh box true 2>/dev/null; do
		kill -0 $! || fail "sshd did not start: $(<"$T/sshd.log")"
		sleep 0.05
	done
	git config wsfs.target.far.url "ssh://box$T/far"
}
