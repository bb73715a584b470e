/* Leases as JSON. */
#pragma once

#include "adapters/codec/schema/schema.h"
#include "core/model/lease.h"

#define LEASE_API_VERSION "coordination.k8s.io/v1"

MUST_USE bool lease_from_json(const json_t *json, struct arena *arena, struct lease *lease,
                              struct error *error);

json_t *lease_to_json(const struct lease *lease);
