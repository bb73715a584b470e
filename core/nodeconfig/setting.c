#include "core/nodeconfig/setting.h"

#include <string.h>

#include "core/io/effect.h"
#include "core/model/annotations.h"
#include "core/model/maintenance.h"
#include "core/model/syntax.h"

enum {
    SHOWN_BYTES_MAX = 80
};

struct setting setting_on(const struct node *node, enum change_type type, const char *key,
                          struct arena *arena)
{
    struct setting setting = {.type = type, .key = key};
    if (type == CHANGE_TAINT) {
        setting.taints = taints_with_key(arena, node->taints, key);
    } else {
        setting.text = node_value(node, type, key);
    }
    return setting;
}

bool setting_is_absent(const struct setting *setting)
{
    return setting->text == NULL && setting->taints.count == 0;
}

bool setting_agrees(const struct setting *a, const struct setting *b)
{
    for (size_t i = 0; i < a->taints.count; i++) {
        if (taints_find_same(b->taints, &a->taints.items[i]) == NULL) {
            return false;
        }
    }
    return a->taints.count == b->taints.count && string_equal(a->text, b->text);
}

const struct taint *missing_no_execute(struct taints wanted, struct taints present)
{
    for (size_t i = 0; i < wanted.count; i++) {
        const struct taint *taint = &wanted.items[i];
        if (string_equal(taint->effect, TAINT_NO_EXECUTE) &&
            taints_find_same(present, taint) == NULL) {
            return taint;
        }
    }
    return NULL;
}

int setting_compare_keys(const struct setting *a, const struct setting *b)
{
    return a->type != b->type ? (int)a->type - (int)b->type : strcmp(a->key, b->key);
}

bool setting_check_key(enum change_type type, const char *key, struct error *error)
{
    if (!syntax_check_qualified_name(key, error)) {
        return false;
    }
    if (type == CHANGE_TAINT && taint_key_is_reserved(key)) {
        return error_set(error, "%s is reserved by Kubernetes", key);
    }
    if (type == CHANGE_TAINT && string_equal(key, MAINTENANCE_TAINT_KEY)) {
        return error_set(error, "%s belongs to NodeMaintenance", key);
    }
    if (type == CHANGE_ANNOTATION && string_starts_with(key, ANNOTATION_PREFIX) &&
        !string_equal(key, ANNOTATION_VETO)) {
        return error_set(error, "%s is reserved for node-warden's own records", key);
    }
    return true;
}

const char *setting_name(const struct setting *setting, struct arena *arena)
{
    return arena_format(arena, "%s %s", change_type_name(setting->type), setting->key);
}

const char *setting_describe(const struct setting *setting, struct arena *arena)
{
    if (setting->text != NULL) {
        size_t shown = string_fit(setting->text, SHOWN_BYTES_MAX);
        return arena_format(arena, "\"%.*s%s\"", (int)shown, setting->text,
                            setting->text[shown] != '\0' ? "..." : "");
    }
    const char *text = "absent";
    for (size_t i = 0; i < setting->taints.count; i++) {
        const char *taint = taint_describe(arena, &setting->taints.items[i]);
        text = i == 0 ? taint : arena_format(arena, "%s and %s", text, taint);
    }
    return text;
}
