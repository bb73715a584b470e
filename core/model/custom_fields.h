/* The fields of others' custom resources and Leases that the machine steps read, beyond those that
 * a partial object has for every kind. Zeroed, all are missing. It owns nothing. */
#pragma once

#include "core/model/string_map.h"

/* An entry of a Cluster's spec.topology.workers.machineDeployments. */
struct topology_entry {
    const char *name;
    int64_t replicas; /* Negative if it sets none. */
};

struct custom_fields {
    struct string_map conditions; /* The status of each type that custom_fields_keeps() names. */
    bool has_finalizers;

    bool rolls_out_on_delete; /* Of a MachineDeployment. */
    struct {
        struct topology_entry *items;
        size_t count;
    } topology; /* Of a Cluster. */

    struct {
        const char *holder; /* NULL or "" if there is none. */
        int64_t renewed_ms;
        int64_t duration_s;
        int64_t transitions;
    } lease;
};

/* Cluster API's conditions, and medik8s'. */
#define CONDITION_AVAILABLE "Available"
#define CONDITION_PAUSED "Paused"
#define CONDITION_PROCESSING "Processing"
#define CONDITION_SUCCEEDED "Succeeded"
#define CONDITION_NODE_DELETION_EXPECTED "PermanentNodeDeletionExpected"

bool custom_fields_keeps(const char *condition_type);

/* Whether the condition is there, with this status. */
bool custom_fields_has(const struct custom_fields *fields, const char *condition_type,
                       const char *status);

struct custom_fields custom_fields_copy(struct arena *arena, const struct custom_fields *fields);
