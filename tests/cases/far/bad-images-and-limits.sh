#!/bin/bash
# An image or a limit that cannot be used runs nothing, and the cause is named.
source "$(dirname "$CASE_LIB")/far/lib.sh"
new_repo
refuses() {
	exits 125 wsfs run a "${@:2}" -- sh -c ': >ran'
	said "$1"
	[ ! -e "$(wsfs path a 2>/dev/null)/ran" ] || fail "it ran with ${*:2}"
}
busybox_root "$T/root"
ln -s /run/nowhere "$T/root/etc/resolv.conf"
tar -C "$T/root" -czf "$T/root.tar.gz" .
head -c 100000 "$T/root.tar.gz" >"$T/cut.tar.gz"
mkdir "$T/saved" && touch "$T/saved/manifest.json"
tar -C "$T/saved" -cf "$T/saved.tar" .
refuses "No such file" --image "$T/none.tar"
refuses "cannot use the image $T/cut.tar.gz" --image "$T/cut.tar.gz"
refuses "holds an image's layers" --image "$T/saved.tar"
refuses "is not a file" --image "$T/root"
refuses "devcontainer.json: No such file" --image devcontainer
echo '{"dockerComposeFile": "compose.yml"}' >.devcontainer.json
refuses "does not support dockerComposeFile" --image devcontainer
echo '{"image": ' >.devcontainer.json
refuses "not valid JSON" --image devcontainer
echo '{"build": {"dockerfile": "../Dockerfile"}}' >.devcontainer.json
refuses "outside the repository" --image devcontainer
same "" "$(ls .git/wsfs/images)" "the roots of bad images"
(cd "$T" && exits 0 wsfs -C repo try t -n 2 --image ../root.tar.gz --check 'grep -q nameserver /etc/resolv.conf' -- true)

refuses "--memory takes a size" --memory lots
refuses "--cpus takes a number" --cpus 0
refuses "--pids takes a number" --pids -1
target
refuses "an image runs on this machine or in a pod" --on far --image "$T/root.tar.gz"
# Where no control groups are mounted, whatever this machine has.
for where in "" --on=far; do
	# shellcheck disable=SC2016
	exits 125 unshare --map-current-user --keep-caps --mount sh -c 'mount -t tmpfs none /sys/fs/cgroup &&
		exec setpriv --ambient-caps -all wsfs run t-1 $0 --memory 100m -- touch ran' "$where"
	said "the limits cannot be enforced, so nothing ran"
done
[ ! -e "$(wsfs path t-1)/ran" ] || fail "it ran without its limits"
