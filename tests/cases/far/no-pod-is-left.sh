#!/bin/bash
# With a stand-in for kubectl: what a pod is made of, and that none stays, however its run ends.
# `scripts/test cluster` has a real cluster.
source "$(dirname "$CASE_LIB")/far/lib.sh"
need jq
new_repo
credential
export PODS=$T/pods
mkdir "$PODS" "$T/bin"
ln -s "$HERE/false-kubectl" "$T/bin/kubectl"
PATH=$T/bin:$PATH
git config wsfs.target.far.url kube://arn:cluster/prod/agents
none_left() { ! ls "$PODS"/*.pod; }
status() { echo "$1" >"$PODS/status"; }

exits 125 far -- true
said "a pod needs an image"
git config wsfs.target.far.image example/tools
exits 125 far --pids 10 -- true
said "--pids cannot be enforced"
status '{"phase": "Running"}'
# shellcheck disable=SC2016
exits 0 far --memory 1g --cpus 0.5 -- sh -c 'echo "$PWD $FROM_IMAGE" >where'
same "$REPO yes" "$(<"$(wsfs path a)/where")" "the directory, and the image's variable"
same "--context=arn:cluster/prod --namespace=agents" "$(grep -v timeout "$PODS/options" | sort -u | xargs)" "the options"
same 'false 86400 true RuntimeDefault false ALL example/tools 1073741824 500m a' "$(jq -r '[(.spec | .automountServiceAccountToken,
	.activeDeadlineSeconds, (.securityContext | .runAsNonRoot, .seccompProfile.type), (.containers[0] |
	(.securityContext | .allowPrivilegeEscalation, .capabilities.drop[]), .image, .resources.limits[])),
	.metadata.labels["wsfs/workspace"]] | join(" ")' "$PODS/spec")" "the pod"
same '{"podSelector":{"matchLabels":{"app.kubernetes.io/managed-by":"wsfs"}},"policyTypes":["Ingress","Egress"]}' \
	"$(jq -c .spec "$PODS/policy")" "the policy"
absent "$SECRET" "$PODS"
soon none_left

status '{"phase": "Pending", "containerStatuses": [{"state": {"waiting": {"reason": "ErrImagePull", "message": "manifest unknown"}}}]}'
exits 125 far -- true
said "cannot start: ErrImagePull: manifest unknown"
status '{"phase": "Pending", "conditions": [{"reason": "Unschedulable", "message": "Insufficient memory"}]}'
git config wsfs.target.far.patience 1
exits 125 far -- true
said "still pending after 1s: Unschedulable: Insufficient memory"
none_left
git config --unset wsfs.target.far.patience

for signal in TERM KILL; do
	wsfs run a --on far -- true &
	soon sh -c "ls $PODS/*.pod"
	kill -$signal $!
	wait $! || true
	soon none_left
done

status '{"phase": "Running"}'
far -- sh -c 'touch before; wsfs mark next; sleep 100' >"$T/out" 2>&1 &
soon test -e "$(wsfs path a)/before"
status '{"phase": "Failed", "reason": "Evicted", "message": "The node was low on memory"}'
kill -9 "$(<"$PODS/exec.pid")"
wait $! && fail "an evicted run succeeded"
said "Evicted: The node was low on memory. What came home is kept$"
none_left

# One that has the only copy of a file stays, until gc.
status '{"phase": "Running"}'
git config wsfs.quota 2m
exits 125 far -- sh -c 'head -c 3M /dev/urandom >large'
said "large (Disk quota exceeded); the rest is in $REPO in the pod"
ls "$PODS"/*.pod
git config --unset wsfs.quota
exits 0 wsfs gc
none_left

# So does that of a run whose every process is killed.
status '{"phase": "Running"}'
setsid wsfs run a --on far -- sh -c 'touch stray; wsfs mark next; sleep 100' &
soon test -e "$(wsfs path a)/stray"
exits 0 wsfs gc
ls "$PODS"/*.pod
kill -9 -- -$!
wait $! || true
soon sh -c "wsfs gc; ! ls $PODS/*.pod"
