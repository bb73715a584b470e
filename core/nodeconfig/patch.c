#include "core/nodeconfig/patch.h"

#include "core/model/annotations.h"
#include "core/nodeconfig/setting.h"

const char *patch_reason(const struct resolution *resolution, const struct ruling *ruling)
{
    const struct config *config = ruling->config;
    if (ruling->fate == FATE_SET) {
        return "the config sets it";
    }
    if (config == NULL || config->role == CONFIG_LEAVING) {
        return "the config is deleted";
    }
    return (resolution->marks[config->rank] & MARK_MATCHED) != 0
               ? "the config no longer sets it"
               : "the node no longer matches the config";
}

/* `change` has all that is common to the changes of one key. */
static void describe(struct intent *intent, const struct node *node, struct change change,
                     const char *before, const char *after)
{
    if (!text_equal(before, after)) {
        change.action = after == NULL ? CHANGE_REMOVE : before == NULL ? CHANGE_ADD : CHANGE_UPDATE;
        change.value = after != NULL ? after : before;
        intent_describe(intent, node, change);
    }
}

static void describe_taints(struct intent *intent, const struct node *node, struct change change,
                            struct taints before, struct taints after)
{
    for (size_t i = 0; i < before.count; i++) {
        if (taints_find_peer(after, &before.items[i]) == NULL) {
            change.effect = before.items[i].effect;
            describe(intent, node, change, before.items[i].value, NULL);
        }
    }
    for (size_t i = 0; i < after.count; i++) {
        const struct taint *peer = taints_find_peer(before, &after.items[i]);
        change.effect = after.items[i].effect;
        describe(intent, node, change, peer != NULL ? peer->value : NULL, after.items[i].value);
    }
}

static void intend_key(const struct resolution *resolution, const struct ruling *ruling,
                       const struct node *node, struct intent *intent)
{
    const struct setting *wanted = &ruling->wanted;
    const char *uid = ruling->config != NULL ? ruling->config->resource->object->uid : "";
    struct change change = {
        .by = {KIND_CONFIG, ruling->claim.config, uid},
        .type = wanted->type,
        .key = wanted->key,
        .effect = "",
        .why = patch_reason(resolution, ruling),
        .due_ms = TIME_UNSET,
    };
    if (wanted->type == CHANGE_TAINT) {
        intent_replace_taints(intent, node, wanted->key, wanted->taints);
        describe_taints(intent, node, change, ruling->current.taints, wanted->taints);
        return;
    }
    (wanted->type == CHANGE_LABEL ? intent_label : intent_annotate)(intent, wanted->key,
                                                                    wanted->text);
    describe(intent, node, change, ruling->current.text, wanted->text);
}

void patch_intend(const struct resolution *resolution, const struct node *node,
                  struct intent *intent)
{
    for (size_t i = 0; i < resolution->rulings.count; i++) {
        const struct ruling *ruling = &resolution->rulings.items[i];
        /* An undo is written out even where it looks done: a taint may lack its old timeAdded, and
         * the store may not have had room for an annotation's key. */
        if (ruling->fate == FATE_RESTORED || !setting_agrees(&ruling->current, &ruling->wanted)) {
            intend_key(resolution, ruling, node, intent);
        }
    }
    intent_annotate(intent, ANNOTATION_OWNERSHIP, resolution->record);
}
