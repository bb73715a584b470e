/* The rule for one node: given every config and the node's record, what each key should be. */
#pragma once

#include "core/nodeconfig/config.h"
#include "core/nodeconfig/ownership.h"
#include "core/resource/resource_set.h"

struct rulebook {
    const struct resource_set *by_name;
    struct vector ranked;     /* Of struct config, the strongest first. */
    struct pairs policy_keys; /* Taint keys, each with the name of its remediation policy. */
    bool incomplete;          /* A config that is not here may exist all the same. */
};

enum fate {
    FATE_SET,       /* A config wants it. */
    FATE_FROZEN,    /* Nobody can tell what its config wants, so key and claim stay as they are. */
    FATE_RESTORED,  /* Nobody wants it any more, so it goes back to what it was. */
    FATE_ABANDONED, /* The claim goes, and the key stays as it is. */
};

struct ruling {
    enum fate fate;
    struct claim claim;          /* As it is to be recorded; for the last two, as it was. */
    const struct config *config; /* The one that the claim names, or NULL if that is gone. */
    struct setting current;
    struct setting wanted;
};

struct resolution {
    const char *damage;        /* Why the record cannot be read, or NULL. Nothing is done then. */
    struct labels bare_labels; /* What selectors see. */
    struct {
        struct ruling *items;
        size_t count;
    } rulings;      /* In the order of setting_compare_keys(). */
    uint8_t *marks; /* By rank: matched, pending, outranked, and claimed as the record stands. */
    const char *record; /* What the annotation should say; NULL to have none. */
    bool needs_write;
    uint32_t goal; /* Differs when what the configs want of the node differs. */
};

/* Every active config must have tried the node's name. The result borrows from all three. */
struct resolution resolve(const struct rulebook *rules, const struct node_record *record,
                          struct arena *arena);

/* The ruling on the setting's key, or NULL. */
const struct ruling *resolution_find(const struct resolution *resolution,
                                     const struct setting *setting);
