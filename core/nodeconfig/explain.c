#include "core/nodeconfig/explain.h"

#include "core/nodeconfig/guard.h"
#include "core/nodeconfig/patch.h"
#include "core/nodeconfig/report.h"
#include "core/nodeconfig/setting.h"
#include "core/nodeconfig/spec.h"

static const char *summary_of(const struct config *config, unsigned marks)
{
    if (config->role != CONFIG_ACTIVE) {
        return config->role == CONFIG_INVALID ? "changes nothing (InvalidSpec)" : "being deleted";
    }
    if ((marks & (MARK_STUCK | MARK_NAME_UNDECIDED)) != 0) {
        return "held back";
    }
    if ((marks & MARK_GUARDED) != 0) {
        return "NoExecute taint held back (GuardTripped)";
    }
    if ((marks & MARK_MANAGED) != 0 && config_suspends_undo(config)) {
        return "not undone (NoNodesMatched)";
    }
    if ((marks & MARK_MATCHED) == 0) {
        return (marks & MARK_PENDING) != 0 ? "no longer matches, to be undone" : "does not match";
    }
    if ((marks & MARK_PENDING) != 0) {
        return "to be applied";
    }
    return (marks & MARK_OUTRANKED) != 0 ? "applied where no other config wins" : "applied";
}

static void add_fact(struct explanation *explanation, struct arena *arena, const char *topic,
                     const char *sentence)
{
    *ARENA_APPEND(arena, &explanation->facts) = (struct pair){topic, sentence};
}

static void explain_match(struct explanation *explanation, const struct node_config *spec,
                          unsigned marks, struct labels bare_labels, struct arena *arena)
{
    if (spec->match.by_name) {
        add_fact(explanation, arena, "name",
                 (marks & MARK_NAME_UNDECIDED) != 0 ? "a pattern takes too many steps to tell"
                 : (marks & MARK_NAME_FITS) != 0    ? "a pattern matches the whole name"
                                                    : "no pattern matches the whole name");
    }
    if (spec->match.by_label) {
        const char *selector = selector_describe(arena, &spec->match.selector);
        add_fact(explanation, arena, "selector",
                 selector[0] == '\0'
                     ? "empty, so it matches every node"
                     : arena_format(arena, "%s %s the labels that the node has without any config",
                                    selector,
                                    selector_matches(&spec->match.selector, bare_labels)
                                        ? "matches"
                                        : "does not match"));
    }
    if (!spec->match.by_name && !spec->match.by_label) {
        add_fact(explanation, arena, "match", "neither patterns nor a selector, so no node");
    }
}

static const char *describe_action(const struct resolution *resolution,
                                   const struct key_decision *decision, struct arena *arena)
{
    const char *wanted = setting_describe(&decision->wanted, arena);
    const char *original = setting_describe(&decision->entry.original, arena);
    switch (decision->action) {
    case KEY_SET:
        return arena_format(arena, "%s %s; without any config it is %s",
                            setting_agrees(&decision->current, &decision->wanted) ? "is"
                                                                                  : "becomes",
                            wanted, original);
    case KEY_FREEZE:
        return arena_format(arena, "is left %s; without any config it is %s", wanted, original);
    case KEY_RESTORE:
        return arena_format(arena, "goes back to %s: %s", original,
                            patch_reason(resolution, decision));
    case KEY_ABANDON:
        return arena_format(arena, "stays %s, and is no longer managed", wanted);
    }
    panic("key action out of range");
}

static void explain_keys(struct explanation *explanation, const struct config *config,
                         const struct resolution *resolution, struct arena *arena)
{
    for (size_t i = 0; i < resolution->decisions.count; i++) {
        const struct key_decision *decision = &resolution->decisions.items[i];
        if (decision->config == config) {
            add_fact(explanation, arena, change_type_name(decision->current.type),
                     arena_format(arena, "%s %s", decision->current.key,
                                  describe_action(resolution, decision, arena)));
        }
    }
    struct settings settings = config_spec(config)->settings;
    bool matched = (resolution->marks[config->rank] & MARK_MATCHED) != 0;
    for (size_t i = 0; matched && i < settings.count; i++) {
        const struct key_decision *decision = resolution_find(resolution, &settings.items[i]);
        if (decision != NULL && decision->config != NULL && decision->config->rank < config->rank) {
            add_fact(explanation, arena, change_type_name(decision->current.type),
                     arena_format(arena, "%s is won by NodeConfig/%s, with %s",
                                  decision->current.key, decision->entry.config,
                                  setting_describe(&decision->wanted, arena)));
        }
    }
}

void nodeconfig_explain(const struct nodeconfig *nodeconfig, const struct cached_node *cached,
                        struct arena *arena, struct explanations *explanations)
{
    if (nodeconfig->stale) {
        return;
    }
    struct resolution resolution = resolve(&nodeconfig->rules, cached, arena);
    for (size_t i = 0; i < nodeconfig->rules.by_name->entries.count; i++) {
        const struct config *config = object_cache_at(nodeconfig->rules.by_name, i)->state;
        unsigned marks = config_marks(config, cached);
        struct explanation *explanation = ARENA_APPEND(arena, explanations);
        explanation->by = cached_object_reference(config->cached);
        explanation->summary = summary_of(config, marks);
        if (config->role == CONFIG_INVALID) {
            add_fact(explanation, arena, "problem", config->problem);
        } else if (config->role == CONFIG_ACTIVE) {
            explain_match(explanation, config_spec(config), marks, resolution.bare_labels, arena);
        }
        explain_keys(explanation, config, &resolution, arena);
        if ((marks & MARK_GUARDED) != 0) {
            add_fact(explanation, arena, "guard",
                     arena_format(arena, "tripped: %s", config_guard_describe(config, arena)));
        } else if ((marks & MARK_MANAGED) != 0 && config_suspends_undo(config)) {
            add_fact(explanation, arena, "problem",
                     "spec.match fits no node at all, which may be a mistake; deleting the config "
                     "undoes its keys");
        }
        struct problem blocker = nodeconfig_blocker(nodeconfig, cached, arena);
        if ((marks & MARK_STUCK) != 0 && blocker.message != NULL) {
            add_fact(explanation, arena, "problem", blocker.message);
        }
    }
}
