/* Leader election on a Lease, compatible with client-go's.
 *
 * A Lease does not fence, so safety comes from timing. A leader stops writing 10 s after it sent
 * its last successful renewal, and tells the server to drop each write 15 s after that renewal at
 * the latest. A successor waits until it has seen the Lease unchanged for 15 s on its own clock. */
#pragma once

#include "core/base/random.h"
#include "core/io/request.h"

#define ELECTION_LEASE_NAME "595ed9ad.scality.com"

/* The strings must outlive the election. */
struct election_options {
    const char *namespace;
    const char *identity; /* Unique to this process. */
    uint64_t seed;
};

struct election;

struct election *election_new(const struct election_options *options);
void election_free(struct election *election);

/* The request to send now, or NULL. Valid until the next call. */
const struct request *election_tick(struct election *election, struct instant now);
void election_on_reply(struct election *election, const struct reply *reply, struct instant now);

/* The monotonic time from which a tick has work to do. */
int64_t election_deadline_ms(const struct election *election);

/* The monotonic time until which this process may write; in the past if it does not lead. */
int64_t election_lead_until_ms(const struct election *election);

/* Whether the first attempt to take the lead is still under way. It is two requests at most. */
bool election_is_opening(const struct election *election);

/* Whether this process holds a Lease that it made itself, having found none. */
bool election_is_first_leader(const struct election *election);

/* Stops writing, and hands the Lease over at once. Only when no write can still land. */
void election_resign(struct election *election);
bool election_has_resigned(const struct election *election);
