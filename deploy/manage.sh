#!/usr/bin/env bash
# Puts node-warden on the cluster of kubectl's current context, or takes it off in a safe order.
set -euo pipefail

usage() {
    cat <<'USAGE'
Usage: manage.sh install|deploy|render|undeploy|uninstall

  install    Applies the CRDs alone.
  deploy     Applies everything.
  render     Prints what `deploy` would apply.
  undeploy   Removes the operator and its webhooks. The CRDs, your objects, the namespace and
             everything on the nodes stay.
  uninstall  Also deletes your objects and the CRDs, which undoes their work on the nodes. It lists
             that first, and reads a "yes" from standard input.

Environment:
  IMG          The operator's image.
  COMPONENTS   Folders of deploy/components to include, such as "cert-manager prometheus".
  TIMEOUT      How long to wait for the operator (default 120s).
  KUBECTL      The kubectl to run.
  NODE_WARDEN  The program, for an `uninstall` after `undeploy` (default build/node-warden).
USAGE
}

DEPLOY=$(dirname "$(realpath "$0")")
readonly DEPLOY

die() {
    echo "manage.sh: $*" >&2
    exit 2
}

kube() {
    "${KUBECTL:-kubectl}" "$@"
}

# Arguments are further lines of the kustomization.
render() (
    overlay=$(mktemp --directory)
    trap 'rm -rf "$overlay"' EXIT
    cp -R "$DEPLOY" "$overlay/deploy" # kustomize takes no absolute paths.
    # Sorted, since agent-reboot changes what agent adds.
    read -ra components <<<"$(xargs -n1 <<<"${COMPONENTS:-}" | LC_ALL=C sort | xargs)"
    {
        echo "resources: [deploy]"
        echo "components:"
        for component in "${components[@]}"; do
            [[ -d $DEPLOY/components/$component ]] || die "no component '$component' in $DEPLOY/components"
            [[ $component == cert-manager ]] || echo "  - deploy/components/$component"
        done
        if [[ " ${components[*]} " == *" cert-manager "* ]]; then
            echo "  - deploy/components/cert-manager" # Last, since it changes what others add.
        fi
        if [[ -n ${IMG:-} ]]; then
            echo "images: [{name: node-warden, $(image_fields "$IMG")}]"
        fi
        printf '%s\n' "$@"
    } >"$overlay/kustomization.yaml"
    kube kustomize "$overlay"
)

# A colon starts the tag only after the last slash; before it, it starts a registry's port.
image_fields() {
    local name=${1%%@*}
    if [[ $1 == *@* ]]; then
        printf 'digest: "%s", ' "${1#*@}"
    fi
    if [[ ${name##*/} == *:* ]]; then
        printf 'newTag: "%s", ' "${name##*:}"
        name=${name%:*}
    fi
    printf 'newName: "%s"' "$name"
}

# Where the operator is deployed, which an overlay may have changed. Empty if it is not.
operator_namespace() {
    kube get clusterrolebinding node-warden --ignore-not-found \
        --output 'jsonpath={.subjects[0].namespace}'
}

# Every component whose kinds the cluster knows. cert-manager is left out: it hides other objects.
possible_components() {
    local folder monitoring
    monitoring=$(kube get crd servicemonitors.monitoring.coreos.com --ignore-not-found --output name)
    for folder in "$DEPLOY"/components/*/; do
        case $(basename "$folder") in
        cert-manager) ;;
        prometheus) [[ -z $monitoring ]] || echo prometheus ;;
        *) basename "$folder" ;;
        esac
    done
}

# Every component goes, named or not: the operator's rights would pass to whoever next makes a
# ServiceAccount of its name. Setting a namespace leaves the Namespace out of what is rendered.
undeploy() {
    local namespace agent_namespace components manifests issuers
    namespace=$(operator_namespace)
    namespace=${namespace:-node-warden-system}
    components=$(possible_components | xargs)
    manifests=$(COMPONENTS=$components render "namespace: \"$namespace\"" 'patches:' \
        '  - target: {kind: CustomResourceDefinition}' \
        "    patch: '{\$patch: delete, kind: any, metadata: {name: any}}'")
    local delete=(kube delete --ignore-not-found --timeout "${TIMEOUT:-120s}")

    # Admission goes first, so that nothing is refused for want of the operator.
    "${delete[@]}" --selector app.kubernetes.io/component=admission-webhook --filename - <<<"$manifests"
    issuers=$(kube get crd issuers.cert-manager.io --ignore-not-found --output name)
    if [[ -n $issuers ]]; then
        "${delete[@]}" --namespace "$namespace" \
            certificates.cert-manager.io/node-warden-{webhook,ca} \
            issuers.cert-manager.io/node-warden-{ca,self-signed}
    fi
    # Without an overlay, the agent is not in the operator's namespace.
    agent_namespace=$(kube get clusterrolebinding node-warden-agent --ignore-not-found \
        --output 'jsonpath={.subjects[0].namespace}')
    if [[ -n $agent_namespace ]]; then
        "${delete[@]}" --namespace "$agent_namespace" --selector app.kubernetes.io/name=node-warden-agent \
            daemonsets,services,networkpolicies,rolebindings,roles,serviceaccounts
    fi
    # The binding that tells the namespace goes last, so that a run which fails can be repeated.
    "${delete[@]}" --selector app.kubernetes.io/component!=operator-binding --filename - <<<"$manifests"
    "${delete[@]}" clusterrolebinding node-warden
}

# The resources of our CRDs, policies first: one that outlived its budget would taint waiting nodes.
installed_kinds() {
    kube get --filename "$DEPLOY/crds" --ignore-not-found --output name |
        sed 's|.*/||; /^noderemediationpolicies/!s/^/~/' | LC_ALL=C sort | tr -d '~'
}

# A line for each object of a kind, with what deleting it does to the nodes.
describe_objects() {
    local undone=
    case $1 in
    noderemediationpolicies.*)
        undone='{{with .spec.remediations.taint}}: its taint {{.key}}:{{.effect}} comes off{{end}}'
        undone+='{{with .status.remediatedCount}} {{.}} node(s){{else}}, though no node has it{{end}}'
        ;;
    nodemaintenances.*) undone=': it is called off, and its nodes go back into service' ;;
    noderepairs.*) # There may be thousands, which would scroll the rest away.
        kube get "$1" --output 'go-template=  {{len .items}} NodeRepair(s): the history{{"\n"}}'
        return
        ;;
    nodeconfigs.*)
        undone='{{if eq (print .spec.onDelete) "Keep"}}: what it set stays{{else}}'
        undone+=': the labels, annotations and taints that it set are undone'
        undone+='{{with .status.appliedCount}} on {{.}} node(s){{end}}{{end}}'
        ;;
    esac
    kube get "$1" --output "go-template={{range .items}}  {{.kind}}/{{.metadata.name}}$undone
{{end}}"
}

confirm_uninstall() {
    local context kind answer
    context=$(kube config current-context)
    echo "In the context '$context', this removes the operator, and deletes:"
    for kind in "$@"; do
        describe_objects "$kind"
        echo "  CustomResourceDefinition/$kind"
    done
    echo "Type yes to go on."
    read -r answer || true
    [[ $answer == yes ]] || die "nothing was changed"
}

# Finalizers hold the objects until their work is undone, so nothing else goes unless they all did.
uninstall() {
    local kinds kind namespace program=${NODE_WARDEN:-$DEPLOY/../build/node-warden}
    kinds=$(installed_kinds)
    namespace=$(operator_namespace)
    # shellcheck disable=SC2086 # One word for each kind.
    confirm_uninstall $kinds
    if [[ -n $kinds && -z $namespace ]]; then
        type -P "$program" >/dev/null ||
            die "no operator is deployed to undo that, and $program is missing; run make first"
        "$program" cleanup --yes --timeout "${TIMEOUT:-120s}"
    fi
    for kind in $kinds; do
        [[ $kind != noderepairs.* ]] || continue # They have no finalizer, and go with their CRD.
        kube delete "$kind" --all --timeout "${TIMEOUT:-120s}" ||
            die "$kind are still there, so nothing else was removed. If the operator is not" \
                "running, start it or run 'node-warden cleanup --yes'; then try again."
    done
    undeploy
    kube delete --filename "$DEPLOY/crds" --ignore-not-found --timeout "${TIMEOUT:-120s}"
}

case ${1:-} in
install) kube apply --filename "$DEPLOY/crds" ;;
render) render ;;
deploy)
    manifests=$(render)
    kube apply --filename - <<<"$manifests"
    ;;
undeploy) undeploy ;;
uninstall) uninstall ;;
-h | --help) usage ;;
*)
    usage >&2
    exit 2
    ;;
esac
