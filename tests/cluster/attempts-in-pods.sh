#!/bin/bash
# Five attempts in restricted pods. A TLS server gets the real key, which no pod ever holds.
# timeout: 600
source "$(dirname "$0")/lib.sh"
api_repo
allow "$API"
echo "API_KEY=$SECRET" >.env
namespace attempts

# shellcheck disable=SC2016
wsfs try fix -n 5 --on cluster --memory 200m --env "API=$API" --json --check 'grep -q fixed README' -- sh -ec '
	curl -fsS --noproxy "" -H "Authorization: Bearer $API_KEY" "https://$API/attempt-$WSFS_INDEX" >/tmp/reply
	[ ! -e /var/run/secrets ]; touch /tmp/asked; until [ -e /tmp/looked ]; do sleep 0.2; done
	[ "$WSFS_INDEX" = 1 ] || echo fixed >>README
	[ "$WSFS_INDEX" = 4 ] || seq 10 >extra' >"$T/ranking" &
until [ "$(grep -c attempt- "$T/api.log")" = 5 ]; do
	kill -0 $! || fail "try has ended: $(<"$T/ranking")"
	sleep 0.5
done
same 5 "$(grep attempt- "$T/api.log" | grep -cF "Bearer $SECRET")" "requests with the real key"
same 5 "$(pods | wc -l)" "pods at once"
mkdir "$T/seen"
admin get pods,networkpolicies -o json >"$T/seen/specs"
same "Ingress Egress" "$(admin get networkpolicy wsfs-deny-all -o json | jq -r '.spec.policyTypes[]' | xargs)" "the policy"
for pod in $(pods); do
	await admin exec "$pod" -- test -e /tmp/asked
	admin exec "$pod" -- sh -c "cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; tar -c /tmp /run/wsfs '$REPO'; true" \
		>"$T/seen/${pod#*/}" 2>/dev/null
	grep -qaF "${REPO#/}/.env" "$T/seen/${pod#*/}" || fail "the copy of $pod lacks its .env"
done
absent "$SECRET" "$T/seen"
grep -rlaF -D skip "$SECRET" "$CLUSTER_DIR"/{etcd,kubelet,logs} && fail "the cluster holds the key"
for pod in $(pods); do admin exec "$pod" -- touch /tmp/looked; done
wait $!

same "fix-4 fix-1" "$(jq -r '.[0].name, .[-1].name' "$T/ranking" | xargs)" "the best and the worst attempt"
wsfs merge fix-4
same "hello fixed" "$(xargs <README)" "the merged file"
no_pod_remains
