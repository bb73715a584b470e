#include "core/agent/rules.h"

#include <string.h>

#include "core/base/buffer.h"
#include "core/base/instant.h"

#define DISK_PLACEHOLDER "{disk}"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LASTING 1, 0

/* docs/agent.md lists these. A rule names the disk or the task wherever the same line could come
 * from a pod's own volume. */
static const struct kernel_rule BUILT_IN[] = {
    {FAULT_KERNEL, "KernelBug",
     "kernel BUG at \\S+:\\d+!$|BUG: kernel NULL pointer dereference|"
     "BUG: unable to handle (page fault|kernel)|Unable to handle kernel (NULL pointer|paging)|"
     "(Oops: )?general protection fault(,.*)?: [0-9a-f]{4} \\[#",
     LASTING},
    {FAULT_KERNEL, "SoftLockup", "(NMI )?watchdog: BUG: soft lockup - CPU#\\d+ stuck for ", 5,
     10 * MINUTE_MS},
    {FAULT_KERNEL, "TaskHung",
     "INFO: task (containerd|dockerd|crio|kubelet|systemd|jbd2/{disk}-\\d*|xfsaild/{disk}):\\d+ "
     "blocked (in I/O wait )?for more than ",
     3, 20 * MINUTE_MS},
    {FAULT_KERNEL, "NetworkDeviceLeak", "unregister_netdevice: waiting for \\S+ to become free", 30,
     20 * MINUTE_MS},
    {FAULT_KERNEL, "OutOfMemory", "Out of memory: Kill(ed)? process \\d+ ", 10, 10 * MINUTE_MS},

    {FAULT_FILESYSTEM, "ReadOnly", "EXT4-fs \\({disk}\\): Remounting filesystem read-only",
     LASTING},
    {FAULT_FILESYSTEM, "XFSShutdown",
     "XFS \\({disk}\\): (.*Shutting down filesystem|Filesystem has been shut down)", LASTING},
    {FAULT_FILESYSTEM, "Ext4Errors", "EXT4-fs error \\(device {disk}\\)", 3, HOUR_MS},
    {FAULT_FILESYSTEM, "IOErrors",
     "(blk_update_request: |print_req_error: )?(I/O|critical medium) error, dev {disk}, sector |"
     "Buffer I/O error on dev(ice)? {disk}, logical block ",
     10, 10 * MINUTE_MS},

    {FAULT_HARDWARE, "DiskDisabled", "nvme {disk}: Disabling device after reset failure", LASTING},
    {FAULT_HARDWARE, "MemoryUncorrected",
     "EDAC MC\\d+: \\d+ UE .* on |mce: Uncorrected hardware memory error", LASTING},
    {FAULT_HARDWARE, "FatalHardwareError",
     "(\\{\\d+\\})?\\[Hardware Error\\]: event severity: fatal$", LASTING},
    {FAULT_HARDWARE, "MemoryCorrected", "EDAC MC\\d+: \\d+ CE .* on ", 100, HOUR_MS},

    /* Only codes that need a reset or a new card. Applications cause 13, 31, 43 and others. */
    {FAULT_GPU, "NvidiaXid",
     "NVRM: Xid \\(PCI:[0-9a-fA-F:.]+\\): (48|62|63|64|74|79|95|119|120|140),", LASTING},
};

_Static_assert(COUNT_OF(BUILT_IN) + USER_RULES_MAX <= 64, "a match is a 64-bit set of rules");

/* These lines begin with the name of a process, which is any 15 bytes that the process likes. */
static const char BEGINS_WITH_PROCESS_NAME[] =
    "(.|\\\\x..){0,15}(\\[\\d+\\]: segfault| \\(\\d+\\): | invoked oom-killer|: page allocation )";

bool rule_check_reason(const char *reason, struct error *error)
{
    size_t length = strspn(reason, CAPITALS "abcdefghijklmnopqrstuvwxyz0123456789");
    return (strspn(reason, CAPITALS) > 0 && reason[length] == '\0' &&
            length < FINDING_REASON_BYTES) ||
           error_set(error, "must be one CamelCase word of at most %d letters and digits",
                     FINDING_REASON_BYTES - 1);
}

static const char *expand(struct arena *arena, const char *pattern, const char *any_disk)
{
    CLEANUP(buffer_fini) struct buffer text = {0};
    for (const char *at; (at = strstr(pattern, DISK_PLACEHOLDER)) != NULL;) {
        buffer_append(&text, pattern, (size_t)(at - pattern));
        buffer_append_string(&text, "(?&disk)");
        pattern = at + strlen(DISK_PLACEHOLDER);
    }
    return arena_format(arena, "(?:%s%s).*(?(DEFINE)(?<disk>%s))", buffer_string(&text), pattern,
                        any_disk);
}

bool rule_check_pattern(const char *pattern, struct error *error)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    /* The first is for an error that quotes what the user wrote. */
    const char *sources[] = {pattern, expand(&arena, pattern, "x")};
    struct name_patterns compiled;
    if (!name_patterns_compile(&arena, (struct string_list){sources, 2}, &compiled, error)) {
        return false;
    }
    return name_patterns_match(compiled, "") == NAME_MATCH_NO ||
           error_set(error, "would match every line");
}

static const char *any_of(struct arena *arena, struct string_list disks)
{
    const char *pattern = "(*FAIL)";
    for (size_t i = 0; i < disks.count; i++) {
        pattern = arena_format(arena, "\\Q%s\\E|%s", disks.items[i], pattern);
    }
    return pattern;
}

static bool has_reason(struct kernel_rule_list rules, const char *reason)
{
    for (size_t i = 0; i < rules.count; i++) {
        if (string_equal(rules.items[i].reason, reason)) {
            return true;
        }
    }
    return false;
}

bool rule_set_compile(struct arena *arena, const struct user_rules *user, struct string_list disks,
                      struct rule_set *set, struct error *error)
{
    *set = (struct rule_set){0};
    assert(user->rules.count <= USER_RULES_MAX);
    for (size_t i = 0; i < user->rules.count; i++) {
        *ARENA_APPEND(arena, &set->rules) = user->rules.items[i];
    }
    for (size_t i = 0; i < COUNT_OF(BUILT_IN); i++) {
        if (!has_reason(user->rules, BUILT_IN[i].reason)) {
            *ARENA_APPEND(arena, &set->rules) = BUILT_IN[i];
        }
    }

    const char *any_disk = any_of(arena, disks);
    struct string_list sources = {0};
    set->patterns = ARENA_NEW(arena, struct name_patterns, set->rules.count);
    for (size_t i = 0; i < set->rules.count; i++) {
        const char *source = expand(arena, set->rules.items[i].pattern, any_disk);
        *ARENA_APPEND(arena, &sources) = source;
        if (!name_patterns_compile(arena, (struct string_list){&source, 1}, &set->patterns[i],
                                   error)) {
            return error_wrap(error, "rule %s", set->rules.items[i].reason);
        }
    }
    struct string_list ignored = {0};
    *ARENA_APPEND(arena, &ignored) = expand(arena, BEGINS_WITH_PROCESS_NAME, any_disk);
    for (size_t i = 0; i < user->ignore.count; i++) {
        *ARENA_APPEND(arena, &ignored) = expand(arena, user->ignore.items[i], any_disk);
    }
    return name_patterns_compile(arena, sources, &set->any, error) &&
           name_patterns_compile(arena, ignored, &set->ignored, error);
}

uint64_t rule_set_match(const struct rule_set *set, const char *text)
{
    if (name_patterns_match(set->any, text) != NAME_MATCH_YES ||
        name_patterns_match(set->ignored, text) != NAME_MATCH_NO) {
        return 0;
    }
    uint64_t matched = 0;
    for (size_t i = 0; i < set->rules.count; i++) {
        if (name_patterns_match(set->patterns[i], text) == NAME_MATCH_YES) {
            matched |= UINT64_C(1) << i;
        }
    }
    return matched;
}
