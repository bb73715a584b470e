#!/usr/bin/env bash
# Makes the QEMU guest of `make test-node` in the cache of control-plane.sh, and prints its folder.
# That holds a kernel, a root disk, and a busybox for the host. The guest's packages are Debian's,
# and are only unpacked: nothing is installed, mounted or started here.
set -euo pipefail

readonly PACKAGES=(apparmor busybox-static containerd containernetworking-plugins iptables mount
    runc systemd)
readonly CACHE=${NODE_WARDEN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/node-warden}
version=${KUBERNETES_VERSION:-1.34.3}
version=${version#v}
PATH=$PATH:/usr/sbin

die() {
    echo "guest.sh: $*" >&2
    exit 2
}

# Takes the folder, and the packages.
unpack() {
    local into=$1 package
    shift
    mkdir -p "$into" debs
    (cd debs && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@") ||
        die "cannot download the guest's packages; try apt-get update"
    for package in debs/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar --extract --keep-directory-symlink \
            --directory "$into" --exclude=./usr/share/{doc,locale,man}
    done
    rm -r debs
}

# Debian's cloud kernel mounts ext4 on NVMe without an initramfs.
kernel_release() {
    apt-cache depends linux-image-cloud-amd64 | sed -n 's/.*Depends: linux-image-//p'
}

make_root() {
    local release=$1 folder name packages
    mkdir -p root/{dev,proc,root,run,sys,tmp,var/lib/kubelet,var/log}
    for folder in bin lib lib64 sbin; do
        mkdir -p "root/usr/$folder"
        ln -s "usr/$folder" "root/$folder"
    done
    ln -s ../run root/var/run
    mapfile -t packages < <(apt-get install --simulate --no-install-recommends \
        -o Dir::State::status=/dev/null "${PACKAGES[@]}" |
        awk '$1 == "Inst" && $2 !~ /perl|debconf|dpkg|usrmerge/ { print $2 }')
    unpack root "linux-image-$release" "${packages[@]}"

    # What the packages' own scripts would have done.
    for name in $(root/bin/busybox --list); do
        [[ -e root/bin/$name || -L root/bin/$name || -e root/sbin/$name ]] ||
            ln -s busybox "root/bin/$name"
    done
    ln -s ../bin/busybox root/sbin/modprobe
    ln -s xtables-legacy-multi root/sbin/iptables
    root/bin/busybox depmod -b root "$release"

    micromamba create --yes --quiet --prefix "$PWD/conda" --channel conda-forge --no-deps \
        "kubernetes-node=$version"
    cp conda/bin/kubelet root/bin/

    cat >root/sbin/guest-init <<'INIT'
#!/bin/sh
mount -t devtmpfs dev /dev
# The first virtio disk is a tar archive of the test's own files.
modprobe -a virtio_pci virtio_blk && tar -xf /dev/vda -C / && exec /lib/systemd/systemd
INIT
    chmod +x root/sbin/guest-init
}

# /root/bug.ko runs into a real BUG() as it is loaded. /root/flood.ko prints `lines` lines, with a
# pause after every 50 and a GPU's fault in their middle.
make_faulty_modules() {
    local release=$1 common=linux-headers-${1%-cloud-amd64}-common
    unpack headers "linux-headers-$release" "$common" "linux-kbuild-$(cut -d. -f1,2 <<<"$release")"
    sed -i "s|/usr/src|$PWD/headers&|" "headers/usr/src/linux-headers-$release/Makefile"
    mkdir module
    echo 'obj-m := bug.o flood.o' >module/Kbuild
    cat >module/bug.c <<'MODULE'
#include <linux/module.h>
static int __init fail(void) { BUG(); }
module_init(fail);
MODULE_LICENSE("Apache-2.0");
MODULE
    cat >module/flood.c <<'MODULE'
#include <linux/delay.h>
#include <linux/module.h>
static int lines, pause_ms;
module_param(lines, int, 0);
module_param(pause_ms, int, 0);
static int __init flood(void)
{
    for (int i = 0; i < lines; i++) {
        pr_warn("NVRM: Xid (PCI:0000:05:00): %d, pid=77, name=python3, line %d\n",
                i == lines / 2 ? 79 : 13, i);
        if (pause_ms > 0 && i % 50 == 0) {
            msleep(pause_ms);
        }
    }
    return 0;
}
static void __exit leave(void) {}
module_init(flood);
module_exit(leave);
MODULE_LICENSE("Apache-2.0");
MODULE
    MAKEFLAGS='' make --silent -C "headers/usr/src/linux-headers-$release" M="$PWD/module" \
        KCFLAGS="-fmacro-prefix-map=$PWD/=" modules
    cp module/{bug,flood}.ko root/root/
}

# /root/idle.tar, the image of every sandbox and of the test's workload. It ends on SIGTERM, or a
# shutdown would wait 90 s for it.
make_idle_image() {
    mkdir image
    tar --create --file image/layer.tar --directory root/usr bin/busybox
    cat >image/config.json <<CONFIG
{"architecture": "amd64", "os": "linux",
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(sha256sum <image/layer.tar | cut -c-64)"]},
 "config": {"Entrypoint": ["/bin/busybox", "sh", "-c", "trap exit TERM; /bin/busybox sleep 9d & wait"]}}
CONFIG
    echo '[{"Config": "config.json", "RepoTags": ["idle:local"], "Layers": ["layer.tar"]}]' \
        >image/manifest.json
    tar --create --file root/root/idle.tar --directory image manifest.json config.json layer.tar
}

make_guest() (
    [[ $(dpkg --print-architecture) == amd64 ]] || die "the guest is made on Debian for amd64"
    type -P micromamba >/dev/null || die "no micromamba to fetch the kubelet with; install it"
    echo "guest.sh: making $1" >&2
    mkdir -p "$CACHE"
    scratch=$(mktemp --directory "$CACHE/partial.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch"
    release=$(kernel_release)
    make_root "$release"
    make_faulty_modules "$release"
    make_idle_image
    mkdir guest
    mv "root/boot/vmlinuz-$release" guest/vmlinuz
    cp root/bin/busybox guest/
    mke2fs -q -t ext4 -d root guest/root.img 2G
    mv --no-target-directory guest "$1"
)

guest=$CACHE/guest-$version-$(sha256sum <"$0" | cut -c-12)
[[ -d $guest ]] || make_guest "$guest" >&2
echo "$guest"
