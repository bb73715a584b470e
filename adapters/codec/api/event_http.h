/* Kubernetes Events, as events.k8s.io/v1. */
#pragma once

#include "adapters/codec/api/api_request.h"
#include "core/io/effect.h"

/* `instance` names this process. `sequence` must differ for each of its Events: together with the
 * Event's time they make its name, so a repeated POST is a 409 and not a second Event. */
struct api_request event_encode(const struct event *event, const char *instance, uint64_t sequence);
