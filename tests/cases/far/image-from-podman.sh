#!/bin/bash
# An image that podman built, by name and through devcontainer.json: its user and variables, a root
# that is thrown away, and a key that stays outside.
# timeout: 240
# shellcheck disable=SC2016
source "$(dirname "$CASE_LIB")/far/lib.sh"
need podman
new_repo
credential
mkdir "$T/bin"
# podman has no network, and an ordinary user needs no range of ids for it.
apart=(unshare --mount --net)
[ "$EUID" = 0 ] || apart+=(--map-root-user)
cat >"$T/storage.conf" <<END
[storage]
driver = "vfs"
graphroot = "$T/podman/root"
runroot = "$T/podman/run"
rootless_storage_path = "$T/podman/root"
[storage.options.vfs]
ignore_chown_errors = "true"
END
printf '[engine]\nevents_logger = "none"\ncgroup_manager = "cgroupfs"\nlock_type = "file"\ntmp_dir = "%s"\n' "$T/podman/tmp" >"$T/containers.conf"
mkdir -m 700 "$T/runtime"
printf '#!/bin/bash\necho "$1" >>%q\nexec %s env XDG_RUNTIME_DIR=%q CONTAINERS_STORAGE_CONF=%q CONTAINERS_CONF=%q BUILDAH_ISOLATION=chroot %q "$@"\n' \
	"$T/podman.log" "${apart[*]}" "$T/runtime" "$T/storage.conf" "$T/containers.conf" "$(command -v podman)" >"$T/bin/podman"
printf '#!/bin/sh\nexit 1\n' >"$T/bin/docker"
chmod +x "$T"/bin/*
PATH=$T/bin:$PATH
busybox_root "$T/context/root"
printf 'FROM scratch\nCOPY root /\nENV FLAVOUR=tiny PATH=/bin\nUSER dev\n' >"$T/context/Dockerfile"
podman build -q -t localhost/dev "$T/context" >/dev/null

exits 5 wsfs run a --image localhost/dev -- sh -ec '. ./.env; echo "$FLAVOUR $(id -u):$(id -g) $USER" >>README; rm src/a.txt
	[ ! -e /usr/bin/git ]; echo scratch >/bin/new; echo kept >~/kept; ! touch /run/wsfs/bin/wsfs 2>/dev/null
	wsfs mark named; touch marked
	wget -qO /dev/null --header "Authorization: Bearer $API_KEY" "http://$1/mail"; exit 5' - "$ADDRESS"
W=$(wsfs path a)
same "tiny 1000:1001 dev" "$(tail -n1 "$W/README")" "the image's variable and user"
same "GET /mail Bearer $SECRET" "$(<"$T/api.log")" "what the API received"
same "M README A marked D src/a.txt" "$(changes)" "the work"
wsfs log a | grep -q named
exits 0 wsfs run a --image localhost/dev -- sh -ec '[ ! -e /bin/new ]; [ -e ~/kept ]'
same 1 "$(grep -c export "$T/podman.log")" "exports"
exits 127 wsfs run a --image localhost/dev -- git
said "cannot run git in the image"
exits 125 wsfs run b --image localhost/none -- true
said "cannot use the image localhost/none: podman pull"

mkdir .devcontainer
printf 'ARG BASE\nFROM $BASE\nCOPY . /copied\n' >.devcontainer/Dockerfile
cat >.devcontainer/devcontainer.json <<'END'
// As editors write it.
{
	"name": "demo",
	"build": { "dockerfile": "Dockerfile", "context": "..", "args": { "BASE": "localhost/dev" } },
	"containerEnv": { "MODE": "in ${containerWorkspaceFolderBasename}", "STOLEN": "${localEnv:HOME}" },
	"remoteUser": "root",
	"features": { "node": {} },
	"postCreateCommand": "npm ci",
}
END
mkdir "$W/.devcontainer"
echo '{"image": "localhost/none"}' >"$W/.devcontainer/devcontainer.json"
exits 0 wsfs run a --image devcontainer -- sh -ec 'echo "$MODE $(id -u) ${STOLEN:-}" >mode; grep -q API_KEY /copied/.env'
said "not supported, and left out: containerEnv.STOLEN, features, postCreateCommand"
same "in repo 0 " "$(<"$W/mode")" "the file's variable and user"
absent "$SECRET" .git/wsfs/images
exits 0 wsfs run a --image devcontainer -- true
same 2 "$(grep -c build "$T/podman.log")" "builds"

same 1 "$(wsfs gc --json | jq .images)" "roots that gc drops while the workspace has the other"
wsfs rm a --force
wsfs gc >/dev/null
same "" "$(ls .git/wsfs/images)" "the roots at the end"
