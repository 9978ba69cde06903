#!/bin/bash
# A harness ends an agent's whole control group. The daemon that the agent started is not in it.
# All groups here lie below the case's own, and systemd is a mock.
if [ -z "${OWN_MOUNTS:-}" ] && [ "$EUID" = 0 ]; then OWN_MOUNTS=1 exec unshare --mount bash "$0"; fi
source "${CASE_LIB%/*}/survive/lib.sh"
new_repo
wsfs fork a >/dev/null
group() { sed -n 's/^0:://p' "/proc/$1/cgroup"; }
if [ "$EUID" != 0 ]; then
	# Only root can make groups to try; an ordinary user can keep the daemon where it is.
	same "$(group $$)" "$(group "$(daemon)")" "the group, with WSFS_CGROUP=keep"
	exit
fi
wsfs stop
mkdir "$T/groups" "$T/bin"
mount -t cgroup2 none "$T/groups"
mount -t tmpfs none /run
own=$(group $$)
top=${own%/}/case-$$
mkdir -p "$T/groups$top/agent"
remove_groups() { find "$T/groups$top" -depth -type d -exec rmdir {} + 2>/dev/null; }
finish() {
	local status=$?
	set +e
	wsfs stop
	eventually remove_groups
	(exit $status)
	cleanup
}
trap finish EXIT
as_agent() { (echo $BASHPID >"$T/groups$top/agent/cgroup.procs" && exec env "$@" wsfs list >/dev/null); }
limits() { wsfs doctor --json | jq -r '.checks[] | select(.name == "limits") | .detail'; }

as_agent -u WSFS_CGROUP
same "$top/wsfs $top/wsfs" "$(group "$(daemon)") $(group "$(keeper)")" "the groups"
[[ $(limits) != *"$top"* ]] || fail "doctor says: $(limits)"
wsfs stop

as_agent WSFS_CGROUP=keep
[[ $(limits) = *"control group $top/agent"* ]] || fail "doctor says: $(limits)"
wsfs stop

mkdir -p /run/systemd/system
cat >"$T/bin/busctl" <<EOF
#!/bin/bash
[ "\$7" = StartTransientUnit ] && mkdir "$T/groups$top/\$9" || exit 1
(sleep 0.05; echo "\${15}" >"$T/groups$top/\$9/cgroup.procs") >/dev/null 2>&1 &
EOF
chmod +x "$T/bin/busctl"
as_agent -u WSFS_CGROUP PATH="$T/bin:$PATH"
same "$top/wsfs-$(daemon).scope" "$(group "$(keeper)")" "the scope"
