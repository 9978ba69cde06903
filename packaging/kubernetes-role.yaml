# All that `wsfs run --on kube://CONTEXT/NAMESPACE` needs in that namespace:
#
#   kubectl -n NAMESPACE apply -f kubernetes-role.yaml
#   kubectl -n NAMESPACE create rolebinding wsfs --role=wsfs --user=USER
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: wsfs
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, delete]
  # kubectl tries a WebSocket first, which begins with a GET.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [create, get]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    resourceNames: [wsfs-deny-all]
    verbs: [create, patch]
