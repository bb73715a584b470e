/* Blocking questions about how node-warden is installed in a cluster. Results are the arena's. */
#pragma once

#include "adapters/codec/object/installation_json.h"
#include "adapters/kube/client.h"

/* Our election's Leases in every namespace. Without the right to list them, it looks in the
 * client's namespace and in the one that we install into. `*forbidden` says that it saw neither. */
MUST_USE bool installation_find_leases(struct kube_client *client, struct arena *arena,
                                       struct leases *leases, bool *forbidden, struct error *error);

/* Our webhook configurations whose Service or Deployment is gone, so that nothing will answer them
 * again. `resource` is "validatingwebhookconfigurations" or "mutatingwebhookconfigurations". */
MUST_USE bool installation_find_orphans(struct kube_client *client, const char *resource,
                                        struct arena *arena, struct webhook_registrations *orphans,
                                        bool *forbidden, struct error *error);

MUST_USE bool installation_delete_orphan(struct kube_client *client, const char *resource,
                                         const struct webhook_registration *orphan,
                                         struct error *error);
