#!/bin/bash
# A missing image, a pod that stays pending, a cut connection and an eviction.
# timeout: 600
source "$(dirname "$0")/lib.sh"
new_repo
namespace failures
W=$(wsfs fork a)
said() { has "$1" "the message" <"$T/out"; }

exits 0 wsfs doctor --on cluster
said "only if the cluster enforces policies"
exits 125 wsfs run a --on cluster --image localhost/none -- true
said ErrImageNeverPull
exits 125 wsfs run a --on kube://person/default --image localhost/tools -- true
said "forbidden"
exits 125 wsfs run a --on kube://nobody/default --image localhost/tools -- true
said "nobody"
no_pod_remains

wsfs run a --on cluster -- sh -c 'touch one; wsfs mark next; until [ -e cut ]; do sleep 0.2; done
	touch two; wsfs mark last; sleep 500' >"$T/out" 2>&1 &
await test -e "$W/one"
pod=$(pods)
kill -9 "$(pgrep -f "^kubectl .* exec -i ${pod#*/}")"
touch "$W/cut"
await test -e "$W/two"
jq -n --arg name "${pod#*/}" '{apiVersion: "policy/v1", kind: "Eviction", metadata: {name: $name}}' |
	kubectl create --raw "/api/v1/namespaces/$NAMESPACE/pods/${pod#*/}/eviction" -f -
wait $! && fail "an evicted run succeeded"
said evicted

printf '  nodeSelector:\n    gpu: some\n' >>"$T/template.yaml"
git config wsfs.target.cluster.patience 5
exits 125 wsfs run a --on cluster -- true
said "still pending after 5s: Unschedulable"
no_pod_remains
