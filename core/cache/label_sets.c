#include "core/cache/label_sets.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/base/random.h"

enum {
    DIGEST_BYTES = 9
};

struct label_set {
    uint32_t references;
    char digest[DIGEST_BYTES]; /* Its key in the map. */
    size_t count;
    struct pair items[];
};

static struct pair shared_part(struct labels labels, size_t index)
{
    struct pair pair = labels_at(labels, index);
    return (struct pair){pair.key, string_equal(pair.key, LABEL_HOSTNAME) ? NULL : pair.value};
}

static uint32_t hash_of(struct labels labels)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < labels.pairs.count; i++) {
        struct pair pair = shared_part(labels, i);
        hash = random_next(&(struct random){hash ^ string_hash(pair.key)}) ^
               (pair.value != NULL ? string_hash(pair.value) : 0);
    }
    return (uint32_t)(hash ^ (hash >> 32U));
}

static struct labels set_labels(struct label_set *set, const char *hostname)
{
    return (struct labels){{set->items, set->count}, hostname};
}

static struct label_set *set_new(struct label_sets *sets, struct intern_pool *strings,
                                 struct labels labels, const char *digest)
{
    size_t count = labels.pairs.count;
    struct label_set *set = slab_take(&sets->blocks, sizeof *set + count * sizeof *set->items);
    *set = (struct label_set){.count = count};
    (void)snprintf(set->digest, sizeof set->digest, "%s", digest);
    for (size_t i = 0; i < count; i++) {
        struct pair pair = shared_part(labels, i);
        set->items[i].key = intern_acquire(strings, pair.key);
        set->items[i].value = pair.value != NULL ? intern_acquire(strings, pair.value) : NULL;
    }
    map_add(&sets->by_digest, set->digest, set);
    return set;
}

static void set_free(struct label_sets *sets, struct intern_pool *strings, struct label_set *set)
{
    map_remove(&sets->by_digest, set->digest);
    for (size_t i = 0; i < set->count; i++) {
        intern_release(strings, set->items[i].key);
        if (set->items[i].value != NULL) {
            intern_release(strings, set->items[i].value);
        }
    }
    slab_release(set);
}

/* A set whose digest is taken by another gets the next one that is free. */
static struct label_set *find_or_add(struct label_sets *sets, struct intern_pool *strings,
                                     struct labels labels, const char *hostname)
{
    for (uint32_t hash = hash_of(labels);; hash++) {
        char digest[DIGEST_BYTES];
        (void)snprintf(digest, sizeof digest, "%" PRIx32, hash);
        struct label_set *set = map_get(&sets->by_digest, digest);
        if (set == NULL) {
            return set_new(sets, strings, labels, digest);
        }
        if (labels_equal(set_labels(set, hostname), labels)) {
            return set;
        }
    }
}

void label_sets_fini(struct label_sets *sets)
{
    assert(sets->by_digest.count == 0);
    map_fini(&sets->by_digest);
}

struct labels label_sets_acquire(struct label_sets *sets, struct intern_pool *strings,
                                 struct labels labels)
{
    const char *hostname = labels_get(labels, LABEL_HOSTNAME);
    struct label_set *set = find_or_add(sets, strings, labels, hostname);
    set->references++;
    return set_labels(set, hostname);
}

void label_sets_release(struct label_sets *sets, struct intern_pool *strings, struct labels labels)
{
    struct label_set *set = CONTAINER_OF(labels.pairs.items, struct label_set, items);
    if (--set->references == 0) {
        set_free(sets, strings, set);
    }
}
