#!/usr/bin/env bash
# Puts node-warden on the cluster of kubectl's current context, or takes it off in a safe order.
set -euo pipefail

usage() {
    cat <<'USAGE'
Usage: manage.sh install|deploy|render|undeploy|uninstall

  install    Applies the CRDs alone.
  deploy     Applies everything.
  render     Prints what `deploy` would apply.
  undeploy   Deletes our objects, waits for the operator to undo their work, then deletes the rest.
  uninstall  Deletes our objects in the same way, then the CRDs alone.

Environment:
  IMG         The operator's image.
  COMPONENTS  Folders of deploy/components to include, such as "cert-manager prometheus".
  TIMEOUT     How long to wait for the operator (default 120s).
  KUBECTL     The kubectl to run.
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

render() (
    overlay=$(mktemp --directory)
    trap 'rm -rf "$overlay"' EXIT
    cp -R "$DEPLOY" "$overlay/deploy" # kustomize takes no absolute paths.
    read -ra components <<<"${COMPONENTS:-}"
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

# Only the operator takes a policy's taints off, and it holds the policy with a finalizer until it
# has. So the objects go first, and nothing else goes unless they all did. Policies go before
# budgets: a policy that outlived its budget would taint every node that was waiting.
remove_crds() {
    local crds crd
    crds=$(kube get --filename "$DEPLOY/crds" --ignore-not-found --output name)
    for crd in $(grep /noderemediationpolicies <<<"$crds") $(grep -v /noderemediationpolicies <<<"$crds"); do
        kube delete "${crd#*/}" --all --timeout "${TIMEOUT:-120s}" ||
            die "${crd#*/} are still there, so nothing else was removed. If the operator is not" \
                "running, start it or run 'node-warden cleanup --yes'; then try again."
    done
    kube delete --filename "$DEPLOY/crds" --ignore-not-found --timeout "${TIMEOUT:-120s}"
}

# Whether or not COMPONENTS names them: pod webhooks that outlive the operator stop every new pod,
# and its rights would pass to whoever next makes a ServiceAccount of that name.
remove_components() {
    local file
    for file in "$DEPLOY"/components/*/webhooks.yaml "$DEPLOY"/components/*/rbac.yaml; do
        kube delete --filename "$file" --ignore-not-found
    done
}

case ${1:-} in
install) kube apply --filename "$DEPLOY/crds" ;;
render) render ;;
deploy)
    manifests=$(render)
    kube apply --filename - <<<"$manifests"
    ;;
undeploy)
    manifests=$(render)
    remove_crds
    remove_components
    kube delete --filename - --ignore-not-found --timeout "${TIMEOUT:-120s}" <<<"$manifests"
    ;;
uninstall) remove_crds ;;
-h | --help) usage ;;
*)
    usage >&2
    exit 2
    ;;
esac
