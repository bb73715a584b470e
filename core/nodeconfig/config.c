#include "core/nodeconfig/config.h"

#include "core/base/memory.h"
#include "core/nodeconfig/spec.h"

enum {
    /* Patterns that run out of steps on this many names are not tried on more. Each try is bounded,
     * but every config waits for thousands of them. */
    NAMES_UNDECIDED_MAX = 16
};

struct config *config_new(struct cached_object *cached)
{
    struct config *config = memory_new(sizeof *config);
    config->cached = cached;
    return config;
}

void config_free(struct config *config)
{
    free(config->problem);
    free(config->marks);
    free(config);
}

const struct node_config *config_spec(const struct config *config)
{
    return config->cached->object->spec.config;
}

void config_assign_role(struct config *config, struct string_map policy_keys, bool undo_all)
{
    struct error clash;
    const char *problem = config_spec(config)->problem;
    if (problem == NULL && !config_check_policy_keys(config_spec(config), policy_keys, &clash)) {
        problem = clash.message;
    }
    string_replace(&config->problem, problem);
    config->gauges.valid = problem == NULL;
    if (config->cached->object->deleting || undo_all) {
        config->role = CONFIG_LEAVING;
    } else {
        config->role = problem == NULL ? CONFIG_ACTIVE : CONFIG_INVALID;
    }
}

bool config_suspends_undo(const struct config *config)
{
    return config->role == CONFIG_ACTIVE && !config->has_matched;
}

unsigned config_marks(const struct config *config, const struct cached_node *cached)
{
    return cached->slot < config->marks_capacity ? config->marks[cached->slot] : 0;
}

static void recount(size_t *count, unsigned before, unsigned after, unsigned mask, unsigned wanted)
{
    *count = *count - ((before & mask) == wanted) + ((after & mask) == wanted);
}

void config_set_marks(struct config *config, const struct cached_node *cached, unsigned marks)
{
    unsigned before = config_marks(config, cached);
    if (marks == before) {
        return;
    }
    config->marks =
        memory_reach(config->marks, &config->marks_capacity, cached->slot, sizeof *config->marks);
    config->marks[cached->slot] = (uint16_t)marks;
    config->cached->status_stale = true;

    struct config_gauges *gauges = &config->gauges;
    recount(&gauges->matched, before, marks, MARK_MATCHED, MARK_MATCHED);
    recount(&gauges->applied, before, marks,
            MARK_MATCHED | MARK_PENDING | MARK_OUTRANKED | MARK_GUARDED, MARK_MATCHED);
    recount(&gauges->pending, before, marks, MARK_PENDING, MARK_PENDING);
    recount(&gauges->outranked, before, marks, MARK_OUTRANKED, MARK_OUTRANKED);
    recount(&gauges->stuck, before, marks, MARK_STUCK, MARK_STUCK);
    recount(&config->managed, before, marks, MARK_MANAGED, MARK_MANAGED);
    recount(&config->names_undecided, before, marks, MARK_NAME_UNDECIDED, MARK_NAME_UNDECIDED);
    recount(&config->with_no_execute, before, marks, MARK_HAS_NO_EXECUTE, MARK_HAS_NO_EXECUTE);
    recount(&config->lacking_no_execute, before, marks, MARK_LACKS_NO_EXECUTE,
            MARK_LACKS_NO_EXECUTE);
}

bool config_awaits_name(const struct config *config, const struct cached_node *cached)
{
    return config->role == CONFIG_ACTIVE && (config_marks(config, cached) & MARK_NAME_TRIED) == 0;
}

void config_try_name(struct config *config, const struct cached_node *cached)
{
    static const unsigned MARKS[] = {
        [NAME_MATCH_YES] = MARK_NAME_FITS, [NAME_MATCH_GAVE_UP] = MARK_NAME_UNDECIDED};
    enum name_match answer = config->names_undecided < NAMES_UNDECIDED_MAX
                                 ? config_fits_name(config_spec(config), cached->node->name)
                                 : NAME_MATCH_GAVE_UP;
    config_set_marks(config, cached,
                     config_marks(config, cached) | MARK_NAME_TRIED | MARKS[answer]);
}

const struct cached_node *config_first_marked(const struct config *config,
                                              const struct node_store *nodes, enum mark mark)
{
    for (size_t i = 0; i < nodes->entries.count; i++) {
        if ((config_marks(config, node_store_at(nodes, i)) & mark) != 0) {
            return node_store_at(nodes, i);
        }
    }
    panic("a mark was counted that no node has");
}
