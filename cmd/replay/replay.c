#include "cmd/replay/replay.h"

#include "cmd/cli/flags_io.h"

struct replay_options {
    struct string_list files;
    const char *node;
    const char *since;
};

#define AT(member) .offset = offsetof(struct replay_options, member)

static const struct flag REPLAY_FLAGS[] = {
    {"filename", "f", FLAG_LIST, AT(files), .placeholder = "FILE",
     .help = "Policies or budgets to try in place of the recorded ones of the same name or taint "
             "key. The other recorded ones stay. May be repeated."},
    {"node", AT(node), .placeholder = "NAME", .help = "Print only the lines about this node."},
    {"since", AT(since), .placeholder = "WHEN",
     .help = "Print only the lines from this RFC 3339 time on, or from this long before the "
             "recording ends, such as 2h or 7d."},
    {0},
};

static enum exit_status run(const void *parsed, const char *path, struct error *error)
{
    const struct replay_options *options = parsed;
    struct timeline_filter filter;
    if (!timeline_filter_init(&filter, path, options->node, options->since, error)) {
        return EXIT_ERROR;
    }
    return options->files.count > 0 ? replay_what_if(path, options->files, filter, stdout, error)
                                    : replay_verify(path, filter, stdout, error);
}

const struct command REPLAY_COMMAND = {
    .name = "replay",
    .operand = "FILE",
    .summary = "Show what happened in a recording, or what another policy would have done",
    .description = "Runs a recording from `run --record` through this release, with no cluster, "
                   "and prints the timeline. Exits with 1 at the first change to a node, or "
                   "recorded field of a status, that is not the same. With -f nothing is compared.",
    .examples =
        {
            {"See what the operator did, and why", "replay incident.ndjson"},
            {"Follow one node through the last hour",
             "replay incident.ndjson --node worker-3 --since 1h"},
            {"See what a more patient policy would have done",
             "replay incident.ndjson -f new.yaml"},
        },
    .groups = {{REPLAY_FLAGS, 0}, {RECURSIVE_FLAGS, offsetof(struct replay_options, files)}},
    .options_bytes = sizeof(struct replay_options),
    .run = run,
};
