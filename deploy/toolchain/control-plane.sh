#!/usr/bin/env bash
# Finds or installs the programs that the demo, the tests and a release run.
set -euo pipefail

usage() {
    cat <<'USAGE'
Usage: control-plane.sh [--find] [PROGRAM...]

Prints the path of each PROGRAM, and first installs those that are missing, unless --find is given.
The default is what `make test` runs: etcd kube-apiserver kube-controller-manager kube-scheduler
kubectl prometheus promtool nginx haproxy helm. The others: actionlint cosign crane docker-registry
helm3.

A program comes from $KUBEBUILDER_ASSETS, else the PATH, else the cache: $NODE_WARDEN_CACHE, by
default ${XDG_CACHE_HOME:-~/.cache}/node-warden. That is filled from Debian. Kubernetes comes from
conda-forge if micromamba is there, else from its own releases, and KUBERNETES_VERSION chooses its
version. Helm, actionlint, cosign and crane come from conda-forge alone.
USAGE
}

readonly KUBERNETES_PROGRAMS=(kube-apiserver kube-controller-manager kube-scheduler kubectl)
readonly CACHE=${NODE_WARDEN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/node-warden}
version=${KUBERNETES_VERSION:-1.34.3}
version=${version#v}

# The conda-forge package of each program that has one to itself.
declare -rA CONDA_PACKAGE=(
    [actionlint]=actionlint=1.7.12
    [cosign]=cosign=3.0.4
    [crane]=crane=0.21.6
    [helm]=kubernetes-helm=4.2.0
    [helm3]=kubernetes-helm=3.15.1
)

say() {
    echo "control-plane: $*" >&2
}

die() {
    say "$@"
    exit 2
}

# The folder of the cache that holds a program. Each is installed whole or not at all.
bundle_of() {
    case $1 in
    etcd) echo etcd-server ;;
    prometheus | promtool) echo prometheus ;;
    nginx | haproxy | docker-registry) echo "$1" ;;
    actionlint | cosign | crane | helm | helm3) echo "$1-${CONDA_PACKAGE[$1]#*=}" ;;
    kube-apiserver | kube-controller-manager | kube-scheduler | kubectl) echo "kubernetes-$version" ;;
    *) die "unknown program '$1'; see --help" ;;
    esac
}

find_provided() {
    if [[ -n ${KUBEBUILDER_ASSETS:-} && -x $KUBEBUILDER_ASSETS/$1 ]]; then
        realpath --no-symlinks "$KUBEBUILDER_ASSETS/$1"
    elif [[ $1 == kubectl ]] && ! find_provided kube-apiserver >/dev/null; then
        # A kubectl works within one minor version of its server, so ours comes with its own.
        return 1
    elif [[ $1 == helm && $(helm version --short 2>/dev/null) != v4.* ]]; then
        return 1
    elif [[ $1 == cosign && $(cosign version 2>/dev/null) != *GitVersion:*v3.* ]]; then
        return 1
    else
        type -P "$1"
    fi
}

find_program() {
    local cached
    cached=$CACHE/$(bundle_of "$1")/$1
    find_provided "$1" || { [[ -x $cached ]] && echo "$cached"; }
}

# Unpacked, because installing these packages would start a system service.
fetch_debian() {
    local package=$1 into=$2
    type -P apt-get >/dev/null || die "no apt-get to fetch $package with; put its programs on the PATH"
    say "unpacking Debian's $package into $CACHE/$package"
    local download=(apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$package")
    if ! (cd "$scratch" && "${download[@]}" 2>/dev/null); then
        say "updating apt's package lists"
        local update=(apt-get -qq -o DPkg::Lock::Timeout=300 update)
        ((EUID == 0)) || update=(sudo "${update[@]}")
        "${update[@]}" >&2
        (cd "$scratch" && "${download[@]}" >&2)
    fi
    dpkg-deb --extract "$scratch/$package"_*.deb "$scratch/root"
    local file
    for file in "$scratch"/root/usr/*bin/*; do
        mv --force "$file" "$into"
    done
    if [[ $package == haproxy ]]; then
        local libraries
        mapfile -t libraries < <(dpkg-deb --field "$scratch/$package"_*.deb Depends |
            grep -oE '\blib[^ ,]+')
        "$(dirname "$0")/packages.sh" "${libraries[@]}"
    fi
}

fetch_conda() {
    local into=$1 program
    say "installing conda-forge's Kubernetes $version into $CACHE/kubernetes-$version"
    micromamba create --yes --quiet --prefix "$scratch/env" --channel conda-forge --no-deps \
        "kubernetes-server=$version" "kubernetes-client=$version" >&2 || return 1
    for program in "${KUBERNETES_PROGRAMS[@]}"; do
        mv "$scratch/env/bin/$program" "$into" || return 1
    done
}

fetch_conda_program() {
    local program=$1 into=$2 package=${CONDA_PACKAGE[$1]}
    type -P micromamba >/dev/null ||
        die "no micromamba to fetch $package with; install it, or put $program on the PATH"
    say "installing conda-forge's $package into $CACHE"
    micromamba create --yes --quiet --prefix "$scratch/env" --channel conda-forge --no-deps \
        "$package" >&2
    mv "$scratch/env/bin/${program%3}" "$into/$program"
}

fetch_release() {
    local into=$1 architecture program url sum
    case $(uname -m) in
    x86_64) architecture=amd64 ;;
    aarch64) architecture=arm64 ;;
    *) architecture=$(uname -m) ;;
    esac
    "$(dirname "$0")/packages.sh" curl ca-certificates
    say "downloading the Kubernetes $version release into $CACHE/kubernetes-$version"
    local download=(curl --fail --silent --show-error --location --retry 3 --proto "=https")
    for program in "${KUBERNETES_PROGRAMS[@]}"; do
        url=https://dl.k8s.io/release/v$version/bin/linux/$architecture/$program
        "${download[@]}" --output "$into/$program" "$url" || die "cannot download $url"
        sum=$("${download[@]}" "$url.sha256") || die "cannot download $url.sha256"
        echo "${sum%% *}  $into/$program" | sha256sum --check --status ||
            die "$url does not match its published SHA-256"
        chmod +x "$into/$program"
    done
}

# In a subshell, so that the lock and the scratch folder end with it.
install_bundle() (
    local program=$1 bundle=$2
    mkdir -p "$CACHE"
    exec {lock}>"$CACHE/$bundle.lock"
    flock "$lock"
    if [[ -d $CACHE/$bundle ]]; then
        return
    fi
    scratch=$(mktemp --directory "$CACHE/partial.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    mkdir "$scratch/bin"
    if [[ -v CONDA_PACKAGE[$program] ]]; then
        fetch_conda_program "$program" "$scratch/bin"
    elif [[ $bundle != kubernetes-* ]]; then
        fetch_debian "$bundle" "$scratch/bin"
    elif ! type -P micromamba >/dev/null || ! fetch_conda "$scratch/bin"; then
        fetch_release "$scratch/bin"
    fi
    mv "$scratch/bin" "$CACHE/$bundle"
)

main() {
    local may_install=true program bundle
    case ${1:-} in
    -h | --help)
        usage
        return
        ;;
    --find)
        may_install=false
        shift
        ;;
    esac
    [[ $version =~ ^[0-9]+\.[0-9]+\.[0-9]+$ ]] || die "KUBERNETES_VERSION '$version' is not like 1.34.3"
    if (($# == 0)); then
        set -- etcd "${KUBERNETES_PROGRAMS[@]}" prometheus promtool nginx haproxy helm
    fi
    for program in "$@"; do
        bundle=$(bundle_of "$program")
        if $may_install && ! find_program "$program" >/dev/null; then
            install_bundle "$program" "$bundle"
        fi
        find_program "$program" || die "$program is missing; run $0 to install it"
    done
}

main "$@"
