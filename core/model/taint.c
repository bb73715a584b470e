#include "core/model/taint.h"

#include <string.h>

#include "core/base/map.h"
#include "core/model/syntax.h"

static const char *const RESERVED_KEYS[] = {
    "node.kubernetes.io/not-ready",       "node.kubernetes.io/unreachable",
    "node.kubernetes.io/unschedulable",   "node.kubernetes.io/network-unavailable",
    "node.kubernetes.io/memory-pressure", "node.kubernetes.io/disk-pressure",
    "node.kubernetes.io/pid-pressure",
};

bool taint_equal(const struct taint *a, const struct taint *b)
{
    return string_equal(a->key, b->key) && string_equal(a->value, b->value) &&
           string_equal(a->effect, b->effect) && a->added_ms == b->added_ms;
}

bool taint_check(const struct taint *taint, struct error *error)
{
    if (!syntax_check_qualified_name(taint->key, error)) {
        return error_wrap(error, "key");
    }
    if (!syntax_check_label_value(taint->value, error)) {
        return error_wrap(error, "value");
    }
    if (!string_equal(taint->effect, TAINT_NO_SCHEDULE) &&
        !string_equal(taint->effect, TAINT_PREFER_NO_SCHEDULE) &&
        !string_equal(taint->effect, TAINT_NO_EXECUTE)) {
        return error_set(error,
                         "effect: \"%.64s\" is not NoSchedule, PreferNoSchedule or NoExecute",
                         taint->effect);
    }
    return true;
}

bool taints_check_unique(struct taints taints, struct error *error)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    CLEANUP(map_fini) struct map seen = {0};
    for (size_t i = 0; i < taints.count; i++) {
        struct taint *taint = &taints.items[i];
        const char *identity = arena_format(&arena, "%s:%s", taint->key, taint->effect);
        if (map_get(&seen, identity) != NULL) {
            return error_set(error, "spec.taints[%zu]: repeats %.200s", i, identity);
        }
        map_add(&seen, identity, taint);
    }
    return true;
}

bool taint_key_is_reserved(const char *key)
{
    struct string_list reserved = {(const char **)RESERVED_KEYS, COUNT_OF(RESERVED_KEYS)};
    return string_list_contains(reserved, key) ||
           string_starts_with(key, "node.cloudprovider.kubernetes.io/");
}

const char *taint_describe(struct arena *arena, const struct taint *taint)
{
    return arena_format(arena, "%s%s%s:%s", taint->key, taint->value[0] != '\0' ? "=" : "",
                        taint->value, taint->effect);
}

const struct taint *taints_find(struct taints taints, const char *key)
{
    for (size_t i = 0; i < taints.count; i++) {
        /* Every policy asks this of every node, so most keys are passed over without a call. */
        if (taints.items[i].key[0] == key[0] && strcmp(taints.items[i].key, key) == 0) {
            return &taints.items[i];
        }
    }
    return NULL;
}

const struct taint *taints_find_peer(struct taints taints, const struct taint *taint)
{
    for (size_t i = 0; i < taints.count; i++) {
        if (strcmp(taints.items[i].key, taint->key) == 0 &&
            string_equal(taints.items[i].effect, taint->effect)) {
            return &taints.items[i];
        }
    }
    return NULL;
}

const struct taint *taints_find_same(struct taints taints, const struct taint *taint)
{
    const struct taint *peer = taints_find_peer(taints, taint);
    return peer != NULL && string_equal(peer->value, taint->value) ? peer : NULL;
}

struct taints taints_with_key(struct arena *arena, struct taints taints, const char *key)
{
    struct taints found = {0};
    for (size_t i = 0; i < taints.count; i++) {
        if (string_equal(taints.items[i].key, key)) {
            *ARENA_APPEND(arena, &found) = taints.items[i];
        }
    }
    return found;
}

bool taints_equal(struct taints a, struct taints b)
{
    if (a.count != b.count) {
        return false;
    }
    for (size_t i = 0; i < a.count; i++) {
        if (!taint_equal(&a.items[i], &b.items[i])) {
            return false;
        }
    }
    return true;
}

struct taints taints_copy(struct arena *arena, struct taints taints)
{
    struct taints copy = {ARENA_NEW(arena, struct taint, taints.count), taints.count};
    for (size_t i = 0; i < taints.count; i++) {
        const struct taint *taint = &taints.items[i];
        copy.items[i] =
            (struct taint){arena_string(arena, taint->key), arena_string(arena, taint->value),
                           arena_string(arena, taint->effect), taint->added_ms};
    }
    return copy;
}
