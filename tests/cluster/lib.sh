# shellcheck shell=bash
# For cases under scripts/in-cluster.
source "$(dirname "$CASE_LIB")/sandbox/lib.sh"
need kubectl

# namespace NAME: one that admits only restricted pods, in which "person" has wsfs's Role and no more.
namespace() {
	NAMESPACE=$1
	kubectl create namespace "$1"
	kubectl label namespace "$1" pod-security.kubernetes.io/enforce=restricted
	admin apply -f "$(dirname "$CASE_LIB")/../../packaging/kubernetes-role.yaml"
	admin create rolebinding wsfs --role=wsfs --user=person
	await admin get serviceaccount default
	printf 'spec:\n  containers:\n    - name: agent\n      imagePullPolicy: Never\n' >"$T/template.yaml"
	git config wsfs.target.cluster.url "kube://person/$1"
	git config wsfs.target.cluster.image localhost/tools
	git config wsfs.target.cluster.template "$T/template.yaml"
}
admin() { kubectl --namespace "$NAMESPACE" "$@"; }
pods() { admin get pods -o name; }
no_pod_remains() { admin wait --for=delete pods --all --timeout=120s && same "" "$(pods)" "the pods"; }
