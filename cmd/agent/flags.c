#include "cmd/agent/flags.h"

#define AT(member) .offset = offsetof(struct agent_flags, member)

const struct flag AGENT_FLAGS[] = {
    {"node-name", AT(node_name), .placeholder = "NAME", .help = "The node that this is. Required."},
    {"checks", AT(checks), .placeholder = "LIST",
     .fallback = "kernel,filesystem,kubelet,runtime,network", .help = "The checks to run."},
    {"period", AT(period), .placeholder = "DURATION", .fallback = "10s",
     .help = "How often each probe runs, and how long it may take."},
    {"state-dir", AT(state_folder), .placeholder = "FOLDER", .fallback = AGENT_STATE_FOLDER,
     .help = "Where lasting faults are remembered, and where the probe pod finds the agent."},
    {"kernel-log", AT(kernel_log), .placeholder = "PATH",
     .help = "A device, file or pipe in /dev/kmsg's format. Without it: syslog(2)."},
    {"syslog-dir", AT(syslog_folder), .placeholder = "FOLDER",
     .help = "For tests: its file `log` stands in for syslog(2), and its pipe `kmsg` for "
             "/proc/kmsg."},
    {"rules", .type = FLAG_LIST, AT(rule_files), .placeholder = "FILE",
     .help = "Your own rules for the kernel log. May be repeated."},
    {"disk", .type = FLAG_LIST, AT(disks), .placeholder = "PATH|NAME",
     .help = "A further disk whose errors are the node's: a path on it, or a name such as sdb1. "
             "May be repeated."},
    {"accept-user-lines", .type = FLAG_BOOL, AT(accepts_user_lines),
     .help = "Count lines that a process wrote to the kernel log too. For drills."},
    {"filesystem-dir", AT(filesystem_folder), .placeholder = "FOLDER",
     .fallback = "/var/lib/kubelet", .help = "Where the filesystem check writes its file."},
    {"kubelet-health-port", .type = FLAG_NUMBER, AT(kubelet_port), .placeholder = "PORT",
     .fallback = "10248", .max = UINT16_MAX, .help = "The kubelet's healthzPort, on 127.0.0.1."},
    {"runtime-socket", AT(runtime_socket), .placeholder = "PATH",
     .fallback = "/run/containerd/containerd.sock", .help = "The container runtime's socket."},
    {"reboot", .type = FLAG_BOOL, AT(reboots),
     .help = "Reboot this machine, through systemd, when the operator asks."},
    {"reboot-file", AT(reboot_file), .placeholder = "FILE",
     .help = "When the operator asks for a reboot, only append a line to this file."},
    {"boot-id-file", AT(boot_id_file), .placeholder = "FILE",
     .fallback = "/proc/sys/kernel/random/boot_id", .help = "Where to read the ID of this boot."},
    {0},
};
