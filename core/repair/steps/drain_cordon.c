#include "core/repair/steps/drain_cordon.h"

#include "core/model/annotations.h"

#define LABEL_NO_LOAD_BALANCER "node.kubernetes.io/exclude-from-external-load-balancers"

/* In the repair's record: a time, or RELEASED. */
#define FIELD_CORDON "cordon"
#define RELEASED "no"

/* The content of ANNOTATION_CORDONED. */
struct cordon {
    struct reference by;
    bool owns_cordon;
    bool owns_label;
};

int64_t cordon_since_ms(struct record record)
{
    return record_number(record, FIELD_CORDON, TIME_NEVER);
}

struct record cordon_request(const struct repair *repair, struct record fields)
{
    if (cordon_since_ms(fields) == TIME_NEVER) {
        record_set_number(&fields, FIELD_CORDON, repair->ctx->now.wall_ms, &repair->ctx->arena);
    }
    return fields;
}

struct record cordon_release(const struct repair *repair, struct record fields)
{
    record_set(&fields, FIELD_CORDON, RELEASED, &repair->ctx->arena);
    return fields;
}

static bool cordon_parse(const char *text, struct arena *arena, struct cordon *cordon)
{
    struct record record = {text};
    *cordon = (struct cordon){.by = {.name = record_get(record, "name", arena), .uid = ""},
                              .owns_cordon = record_number(record, "cordon", 0) == 1,
                              .owns_label = record_number(record, "label", 0) == 1};
    return kind_parse(record_get(record, "kind", arena), &cordon->by.kind);
}

bool cordon_is_ours(const struct node *node)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct cordon cordon;
    return cordon_parse(string_map_get(node->annotations, ANNOTATION_CORDONED), &arena, &cordon) &&
           cordon.owns_cordon;
}

static void annotate(struct patch_builder *builder, const struct cordon *cordon)
{
    patch_builder_annotate(builder, ANNOTATION_CORDONED,
                           arena_format(&builder->arena, "v1;kind=%s;name=%s;cordon=%d;label=%d",
                                        kind_names(cordon->by.kind)->kind, cordon->by.name,
                                        cordon->owns_cordon, cordon->owns_label));
}

/* Sets or undoes the parts that we own. */
static void change(struct patch_builder *builder, const struct node *node,
                   const struct cordon *cordon, enum change_action action)
{
    bool sets = action == CHANGE_ADD;
    struct change change = {.by = cordon->by,
                            .action = action,
                            .value = "true",
                            .effect = "",
                            .why = sets ? "the node is being drained" : "its drain is over",
                            .due_ms = TIME_UNSET};
    if (cordon->owns_cordon) {
        patch_builder_cordon(builder, sets);
        change.type = CHANGE_CORDON;
        change.key = "spec.unschedulable";
        patch_builder_describe(builder, node, change);
    }
    if (cordon->owns_label) {
        patch_builder_label(builder, LABEL_NO_LOAD_BALANCER, sets ? "true" : NULL);
        change.type = CHANGE_LABEL;
        change.key = LABEL_NO_LOAD_BALANCER;
        patch_builder_describe(builder, node, change);
    }
}

void cordon_plan(const struct repair *repair, struct record next, struct patch_builder *builder)
{
    const struct node *node = repair->node->node;
    struct arena *arena = &builder->arena;
    const char *text = string_map_get(node->annotations, ANNOTATION_CORDONED);
    const char *label = labels_get(node->labels, LABEL_NO_LOAD_BALANCER);
    struct cordon noted;
    if (text == NULL && repair->advancing && repair->owner.cached != NULL &&
        cordon_since_ms(next) != TIME_NEVER) {
        struct cordon made = {cached_object_reference(repair->owner.cached), !node->unschedulable,
                              label == NULL};
        annotate(builder, &made);
        change(builder, node, &made, CHANGE_ADD);
    } else if (cordon_parse(text, arena, &noted)) {
        /* A cordon or label that someone else has undone is theirs if it comes back. */
        struct cordon owned = {noted.by, noted.owns_cordon && node->unschedulable,
                               noted.owns_label && string_equal(label, "true")};
        if (next.text == NULL || string_equal(record_get(next, FIELD_CORDON, arena), RELEASED)) {
            patch_builder_annotate(builder, ANNOTATION_CORDONED, NULL);
            change(builder, node, &owned, CHANGE_REMOVE);
        } else if (owned.owns_cordon != noted.owns_cordon || owned.owns_label != noted.owns_label) {
            annotate(builder, &owned);
        }
    }
}
