/* Inputs for tests of the webhooks. What is returned lives in the arena. */
#pragma once

#include "adapters/tls/issue.h"
#include "core/engine.h"

#define POLICY_HOOK_PATH "/validate-warden-scality-com-v1alpha1-noderemediationpolicy"

/* A policy on the condition "Sick". `more_spec` is further members, each followed by a comma. */
const char *fixture_policy_json(struct arena *arena, const char *name, const char *key,
                                const char *effect, const char *more_spec);

/* A CREATE, or with an old object an UPDATE, of a policy. */
const char *fixture_review_json(struct arena *arena, const char *object, const char *old_object);

/* With one reference. */
struct object *fixture_object(enum kind kind, const char *json);

/* A self-signed pair for "localhost". */
struct pem_pair fixture_pair(struct arena *arena, int64_t until_ms);

/* A standby whose caches are synced and empty. */
struct engine *fixture_engine(void);
void fixture_feed(struct engine *engine, struct input input);
