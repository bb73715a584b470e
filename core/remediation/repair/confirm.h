/* The last word before a destructive act: a direct read shows that the cache is not lagging.
 *
 * What changes after that read cannot be seen. The act is decided at most CONFIRMATION_AGE_MAX_MS
 * after the read was asked for, and like any request lands within twice REQUEST_TIMEOUT_MS. */
#pragma once

#include "core/remediation/repair/job.h"

#define CONFIRMATION_AGE_MAX_MS (REQUEST_TIMEOUT_MS + SECOND_MS)

/* Both return false when the caller must return. */

/* Whether the job's node is clear, on the server too. */
bool confirm_node_is_clear(struct job *job);

/* Whether this pass has found the server to have another node just as the cache has it. */
bool confirm_cache_of(struct job *job, const struct node_record *node);
