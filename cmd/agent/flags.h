/* The flags of `agent`. */
#pragma once

#include "cmd/cli/flags_cluster.h"
#include "cmd/cli/flags_log.h"

#define AGENT_STATE_FOLDER "/run/node-warden"

struct agent_flags {
    const char *node_name;
    const char *checks;
    const char *period;
    const char *state_folder;
    const char *kernel_log;
    const char *syslog_folder;
    struct string_list rule_files;
    struct string_list disks;
    bool accepts_user_lines;
    const char *filesystem_folder;
    size_t kubelet_port;
    const char *runtime_socket;
    bool reboots;
    const char *reboot_file;
    const char *boot_id_file;
    struct kube_source cluster;
    struct log_flags log;
};

/* Fills a struct agent_flags, but for its last two members. */
extern const struct flag AGENT_FLAGS[];
