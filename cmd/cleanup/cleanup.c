#include <stdio.h>
#include <unistd.h>

#include "adapters/system/log.h"
#include "cmd/cleanup/installation.h"
#include "cmd/cleanup/objects.h"
#include "cmd/cli/command.h"
#include "cmd/cli/flags_cluster.h"

struct cleanup_options {
    struct cleanup cleanup;
    struct kube_source source;
    const char *management_kubeconfig;
};

#define AT(member) .offset = offsetof(struct cleanup_options, member)

static const struct flag CLEANUP_FLAGS[] = {
    {"yes", NULL, FLAG_BOOL, AT(cleanup.acts),
     .help = "Make the changes. Without it they are only listed."},
    {"abandon", NULL, FLAG_BOOL, AT(cleanup.abandons),
     .help = "Give up on repairs that cannot be undone now, and say what they leave behind."},
    {"timeout", NULL, FLAG_DURATION, AT(cleanup.timeout_ms), .placeholder = "DURATION",
     .fallback = "2m",
     .help = "How long to keep trying changes that fail. Running it again goes on from there."},
    {0},
};

static void summarise(const struct cleanup *cleanup)
{
    size_t steps = cleanup->steps;
    if (steps == 0) {
        printf("Nothing to clean up.\n");
    } else if (cleanup->acts) {
        printf("Made %zu change%s. The policies can now be deleted; an operator would act on them "
               "again.\n",
               steps, string_plural(steps));
    } else {
        printf("Nothing was changed. Add --yes to make %zu change%s.\n", steps,
               string_plural(steps));
    }
}

static enum exit_status run(const void *parsed, const char *operand, struct error *error)
{
    (void)operand;
    const struct cleanup_options *options = parsed;
    struct system_log log = {.descriptor = STDERR_FILENO, .level = LOG_WARNING};
    struct cleanup cleanup = options->cleanup;
    /* Webhooks go before the objects, whose finalizers they might stop us from removing. */
    bool finished =
        connection_init(&cleanup.connection, options->source, options->management_kubeconfig,
                        system_log_port(&log), (struct metrics_port){0}, error) &&
        cleanup_check_leases(&cleanup, error) && cleanup_webhooks(&cleanup, error) &&
        cleanup_objects(&cleanup, error);
    connection_fini(&cleanup.connection);
    if (!finished) {
        return EXIT_ERROR;
    }
    summarise(&cleanup);
    return EXIT_OK;
}

const struct command CLEANUP_COMMAND = {
    .name = "cleanup",
    .summary = "Undo what policies and NodeConfigs did, when no operator is running",
    .description =
        "With no operator running: undoes what policies and NodeConfigs did to nodes, removes "
        "their finalizers, and deletes our webhook configurations if nothing is left to answer "
        "them. That frees a policy or a CRD that is stuck deleting because the operator "
        "was removed first. It deletes no policy.",
    .examples =
        {
            {"See what is left after an uninstall", "cleanup"},
            {"Remove it", "cleanup --yes"},
        },
    .groups =
        {
            {CLEANUP_FLAGS, 0},
            {CLUSTER_FLAGS, offsetof(struct cleanup_options, source)},
            {MANAGEMENT_FLAGS, offsetof(struct cleanup_options, management_kubeconfig)},
        },
    .options_bytes = sizeof(struct cleanup_options),
    .run = run,
};
