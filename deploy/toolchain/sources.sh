#!/usr/bin/env bash
# Unpacks the sources of mbedTLS, curl and civetweb under DIR, and lists them in DIR/VERSIONS.
#
#   sources.sh DIR
#
# They come from the first of these that applies:
#   1. the folder $NODE_WARDEN_SOURCES, which holds the release archives named below;
#   2. on Debian, Debian 13's source packages, which apt verifies and which carry security patches;
#   3. each project's own release.
set -euo pipefail

readonly debian_suite=trixie
readonly debian_keyring=/usr/share/keyrings/debian-archive-keyring.gpg
readonly libraries=(mbedtls curl civetweb)

declare -rA release_version=([mbedtls]=3.6.6 [curl]=8.14.1 [civetweb]=1.16)
declare -rA release_archive=(
    [mbedtls]=mbedtls-3.6.6.tar.bz2
    [curl]=curl-8.14.1.tar.gz
    [civetweb]=civetweb-1.16.tar.gz
)
declare -rA release_url=(
    [mbedtls]=https://github.com/Mbed-TLS/mbedtls/releases/download/mbedtls-3.6.6/mbedtls-3.6.6.tar.bz2
    [curl]=https://github.com/curl/curl/releases/download/curl-8_14_1/curl-8.14.1.tar.gz
    [civetweb]=https://github.com/civetweb/civetweb/archive/refs/tags/v1.16.tar.gz
)
declare -rA release_sha256=(
    [mbedtls]=8fb65fae8dcae5840f793c0a334860a411f884cc537ea290ce1c52bb64ca007a
    [curl]=6766ada7101d292b42b8b15681120acd68effa4a9660935853cf6d61f0d984d4
    [civetweb]=f0e471c1bf4e7804a6cfb41ea9d13e7d623b2bcc7bc1e2a4dd54951a24d60285
)

fail() {
    echo "sources.sh: $*" >&2
    exit 1
}

unpack() {
    mkdir "$1"
    tar --extract --no-same-owner --strip-components=1 --directory "$1" --file "$2"
}

from_archive() {
    local name=$1 archive=$2/${release_archive[$1]}
    [[ -f $archive ]] || fail "$archive is missing; it is ${release_url[$name]}"
    sha256sum --check --status <<<"${release_sha256[$name]}  $archive" ||
        fail "$archive does not have the SHA-256 ${release_sha256[$name]}"
    unpack "$name" "$archive"
    echo "$name ${release_version[$name]}" >>VERSIONS
}

from_release() {
    curl --fail --silent --show-error --location --output "${release_archive[$1]}" \
        "${release_url[$1]}"
    from_archive "$1" "$PWD"
}

# Prints the mirror that this machine uses already, or nothing off Debian.
debian_mirror() {
    [[ -f $debian_keyring ]] && grep -qx ID=debian /etc/os-release || return 0
    apt-get indextargets --no-release-info --format "\$(RELEASE) \$(REPO_URI)" |
        awk -v codename="$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" \
            '($1 == codename || $1 ~ /^(old)*stable$/) && !seen++ { print $2 }'
}

# Gives apt a source list and state of its own, so that the system's stay untouched.
debian_prepare() {
    mkdir -p apt/{parts,lists/partial,cache}
    echo "deb-src [signed-by=$debian_keyring] $1 $debian_suite main" >apt/sources.list
    apt_options=(-qq -o "Dir::Etc::SourceList=$PWD/apt/sources.list"
        -o "Dir::Etc::SourceParts=$PWD/apt/parts" -o "Dir::State::Lists=$PWD/apt/lists"
        -o "Dir::Cache=$PWD/apt/cache" -o "APT::Sandbox::User=$(id -un)" -o Acquire::Retries=3)
    apt-get "${apt_options[@]}" --error-on=any update
}

debian_download() {
    rm -f "$1"_*
    apt-get "${apt_options[@]}" source --only-source --download-only --tar-only "$1=$2" &&
        apt-get "${apt_options[@]}" source --only-source --download-only --diff-only "$1=$2"
}

debian_unpack() {
    local name=$1 patch
    unpack "$name" "$(printf '%s\n' "$name"_*.orig.tar.* | grep -v '\.asc$')"
    tar --extract --no-same-owner --directory "$name" --file "$name"_*.debian.tar.*
    while read -r patch _; do
        case $patch in
        '' | '#'* | ZZZ*) ;; # ZZZ marks a patch for one of Debian's own flavours.
        *) patch --silent --strip=1 --directory "$name" --input "debian/patches/$patch" ;;
        esac
    done <"$name/debian/patches/series"
}

# A mirror can lack single files, so this takes the newest revision that is whole.
from_debian() {
    local name=$1 version
    for version in $(apt-cache "${apt_options[@]}" showsrc --only-source "$name" |
        sed -n 's/^Version: //p' | sort --version-sort --reverse); do
        if debian_download "$name" "$version"; then
            debian_unpack "$name"
            echo "$name $version (Debian)" >>VERSIONS
            return
        fi
    done
    fail "no source package of $name downloads; set NODE_WARDEN_SOURCES to a folder of archives"
}

archives=${NODE_WARDEN_SOURCES:+$(realpath "$NODE_WARDEN_SOURCES")}
mirror=$(debian_mirror)
cd "$1"
if [[ -z $archives && -n $mirror ]]; then
    debian_prepare "$mirror"
fi
for library in "${libraries[@]}"; do
    if [[ -n $archives ]]; then
        from_archive "$library" "$archives"
    elif [[ -n $mirror ]]; then
        from_debian "$library"
    else
        from_release "$library"
    fi
done
