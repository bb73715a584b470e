#include "core/placement/decision.h"

#include "core/placement/violations.h"

enum {
    WARNINGS_MAX = 16, /* The API server cuts them off at 4,096 characters anyway. */
    DENIAL_BYTES_MAX = 4096,
};

bool placement_is_exempt(const struct placement_request *request)
{
    return request->origin == POD_MIRROR || pod_placement_is_unchanged(request);
}

static bool skips(const struct placement *policy, const struct placement_request *request)
{
    bool daemon =
        request->origin == POD_OF_DAEMON_SET || request->origin == POD_DAEMON_SET_TEMPLATE;
    return daemon && policy->daemon_sets == DAEMON_SETS_SKIP;
}

/* Why the policy cannot be applied, in which case it changes nothing and denies. Or NULL. */
static const char *blocker(struct arena *arena, struct placement_match match,
                           const struct namespace_facts *namespace,
                           const struct placement_request *request)
{
    if (match.policy->problem != NULL) {
        return arena_format(arena, "InvalidSpec: %s", match.policy->problem);
    }
    if (match.undecided) {
        return arena_format(arena, "a name pattern takes too many steps on namespace %s",
                            namespace->name);
    }
    if (skips(match.policy, request)) {
        return NULL;
    }
    if (match.policy->reads_annotations && namespace->problem != NULL) {
        return arena_format(arena, "namespace %s: %s", namespace->name, namespace->problem);
    }
    if (pod_placement_is_too_large(&request->pod)) {
        return arena_format(arena, "more than %d selector entries, tolerations or affinity rules",
                            PLACEMENT_ENTRIES_MAX);
    }
    return NULL;
}

static struct placement_changes edit(struct arena *arena, struct placement_match match,
                                     const struct namespace_facts *namespace,
                                     struct placement_request *request)
{
    if (match.policy == NULL || request->before != NULL || skips(match.policy, request) ||
        blocker(arena, match, namespace, request) != NULL) {
        return (struct placement_changes){0};
    }
    return placement_edit(arena, match.policy, namespace, request);
}

static const char *violation_of(struct arena *arena, struct placement_match match,
                                const struct namespace_facts *namespace,
                                const struct placement_request *request,
                                const struct placement *editor)
{
    const char *violation = blocker(arena, match, namespace, request);
    if (violation == NULL && !skips(match.policy, request)) {
        violation = placement_violation(
            &(struct placement_check){arena, match.policy, namespace, request, editor});
    }
    return violation != NULL ? arena_string_cut(arena, violation, DENIAL_BYTES_MAX) : NULL;
}

static void warn(struct arena *arena, struct placement_decision *decision,
                 struct placement_match match, const char *verb, const char *what)
{
    if (!string_list_contains(decision->warned_by, match.policy->name)) {
        *ARENA_APPEND(arena, &decision->warned_by) = match.policy->name;
    }
    if (decision->warnings.count < WARNINGS_MAX) {
        *ARENA_APPEND(arena, &decision->warnings) =
            arena_format(arena, "PodPlacementPolicy %s would %s%s", match.policy->name, verb, what);
    }
}

static struct placement_decision no_decision(const struct placement_choice *choice,
                                             const struct placement_request *request)
{
    const struct placement *winner = choice->winner.policy;
    return (struct placement_decision){.policy = winner != NULL ? winner->name : "",
                                       .pod = request->pod};
}

struct placement_decision placement_mutate(struct arena *arena,
                                           const struct placement_choice *choice,
                                           const struct placement_request *request)
{
    struct placement_decision decision = no_decision(choice, request);
    if (placement_is_exempt(request)) {
        return decision;
    }
    struct placement_request edited = *request;
    decision.changes = edit(arena, choice->winner, &choice->namespace, &edited);
    decision.pod = edited.pod;

    for (size_t i = 0; i < choice->advisers.count && decision.warnings.count < WARNINGS_MAX; i++) {
        struct placement_request trial = *request;
        struct placement_changes changes =
            edit(arena, choice->advisers.items[i], &choice->namespace, &trial);
        for (size_t k = 0; k < changes.count; k++) {
            warn(arena, &decision, choice->advisers.items[i], "",
                 placement_change_describe(arena, &changes.items[k]));
        }
    }
    return decision;
}

struct placement_decision placement_validate(struct arena *arena,
                                             const struct placement_choice *choice,
                                             const struct placement_request *request)
{
    struct placement_decision decision = no_decision(choice, request);
    if (placement_is_exempt(request)) {
        return decision;
    }
    const struct placement *winner = choice->winner.policy;
    const char *violation =
        winner != NULL ? violation_of(arena, choice->winner, &choice->namespace, request, NULL)
                       : NULL;
    if (violation != NULL) {
        decision.denial = arena_format(arena, "PodPlacementPolicy %s: %s", winner->name, violation);
    }

    for (size_t i = 0; i < choice->advisers.count && decision.warnings.count < WARNINGS_MAX; i++) {
        /* An enforcing policy would judge the pod after its own changes. */
        struct placement_request trial = *request;
        (void)edit(arena, choice->advisers.items[i], &choice->namespace, &trial);
        violation =
            violation_of(arena, choice->advisers.items[i], &choice->namespace, &trial, winner);
        if (violation != NULL) {
            warn(arena, &decision, choice->advisers.items[i], "deny this: ", violation);
        }
    }
    return decision;
}

struct placement_decision placement_admit(struct arena *arena,
                                          const struct placement_choice *choice,
                                          const struct placement_request *request)
{
    struct placement_decision decision = placement_mutate(arena, choice, request);
    struct placement_request edited = *request;
    edited.pod = decision.pod;
    struct placement_decision validated = placement_validate(arena, choice, &edited);
    decision.denial = validated.denial;
    for (size_t i = 0; i < validated.warnings.count; i++) {
        *ARENA_APPEND(arena, &decision.warnings) = validated.warnings.items[i];
    }
    return decision;
}
