#include "core/election/election.h"

#include "core/base/memory.h"

#define LEASE_DURATION_S 15
#define LONGEST_LEASE_S 3600 /* Whatever a damaged record claims. */
#define RENEW_DEADLINE_MS (10 * SECOND_MS)
#define RENEW_INTERVAL_MS (2 * SECOND_MS)
#define POLL_INTERVAL_MS SECOND_MS

_Static_assert(RENEW_DEADLINE_MS + REQUEST_TIMEOUT_MS <= LEASE_DURATION_S * SECOND_MS,
               "a write could land after the next leader has listed");

enum election_goal {
    GOAL_LEAD,
    GOAL_RESIGN,
    GOAL_NONE
};

struct election {
    struct election_options options;
    struct random random;
    enum election_goal goal;
    bool first_attempt;
    bool found_lease; /* One existed before our first claim. */

    struct lease lease; /* As last seen. Its version is "" if there is none. */
    struct arena strings;
    bool fresh;         /* The last request succeeded, so `lease` is worth writing from. */
    int64_t changed_ms; /* When we saw the Lease change. Its own times are another clock's. */
    int64_t seen_ms;

    struct request request;
    bool awaiting_reply;
    int64_t sent_ms;
    int64_t next_ms;
    int64_t lead_until_ms;
};

struct election *election_new(const struct election_options *options)
{
    struct election *election = memory_new(sizeof *election);
    election->options = *options;
    election->random.state = options->seed;
    election->lease = (struct lease){options->namespace,        ELECTION_LEASE_NAME,     "", "",
                                     .acquired_ms = TIME_UNSET, .renewed_ms = TIME_UNSET};
    election->first_attempt = true;
    election->next_ms = INT64_MIN;
    election->lead_until_ms = INT64_MIN;
    return election;
}

void election_free(struct election *election)
{
    if (election != NULL) {
        arena_fini(&election->strings);
        free(election);
    }
}

static bool is_ours(const struct election *election)
{
    return string_equal(election->lease.holder, election->options.identity);
}

static int64_t expiry_ms(const struct election *election)
{
    if (election->lease.holder[0] == '\0' || is_ours(election)) {
        return INT64_MIN;
    }
    int64_t duration_s = max_i64(0, min_i64(election->lease.duration_s, LONGEST_LEASE_S));
    return election->changed_ms + duration_s * SECOND_MS;
}

static struct lease our_lease(const struct election *election, int64_t wall_ms)
{
    struct lease lease = election->lease;
    bool resigning = election->goal == GOAL_RESIGN;
    if (!is_ours(election)) {
        lease.acquired_ms = wall_ms;
        lease.transitions +=
            lease.resource_version[0] != '\0' && lease.transitions < INT32_MAX ? 1 : 0;
    }
    lease.holder = resigning ? "" : election->options.identity;
    lease.duration_s = resigning ? 1 : LEASE_DURATION_S;
    lease.renewed_ms = wall_ms;
    return lease;
}

static bool may_claim(const struct election *election, int64_t now_ms)
{
    /* A process that wakes from a freeze looks before it writes. */
    bool informed = election->fresh && now_ms - election->seen_ms < RENEW_DEADLINE_MS;
    return informed && now_ms >= expiry_ms(election) &&
           (election->goal == GOAL_LEAD || is_ours(election));
}

const struct request *election_tick(struct election *election, struct instant now)
{
    if (now.monotonic_ms < election_deadline_ms(election)) {
        return NULL;
    }
    bool claiming = may_claim(election, now.monotonic_ms);
    election->request = (struct request){
        .id = election->request.id + 1,
        .type = claiming ? REQUEST_PUT_LEASE : REQUEST_GET_LEASE,
        .expires_ms = now.monotonic_ms + REQUEST_TIMEOUT_MS,
        .lease = claiming ? our_lease(election, now.wall_ms) : election->lease,
    };
    election->awaiting_reply = true;
    election->sent_ms = now.monotonic_ms;
    return &election->request;
}

static void observe(struct election *election, const struct lease *seen, int64_t now_ms)
{
    if (!string_equal(seen->resource_version, election->lease.resource_version)) {
        election->changed_ms = now_ms;
    }
    struct arena strings = {0};
    struct lease lease = *seen;
    lease.namespace = election->options.namespace;
    lease.name = ELECTION_LEASE_NAME;
    lease.resource_version = arena_string(&strings, seen->resource_version);
    lease.holder = arena_string(&strings, seen->holder);
    lease.metadata = arena_string(&strings, seen->metadata);
    arena_fini(&election->strings);
    election->strings = strings;
    election->lease = lease;
    election->seen_ms = now_ms;
}

static int64_t next_request_ms(struct election *election, const struct reply *reply, int64_t now_ms)
{
    int64_t poll_ms = now_ms + max_i64(random_backoff_ms(&election->random, 1, POLL_INTERVAL_MS,
                                                         POLL_INTERVAL_MS),
                                       min_i64(reply->retry_after_ms, RENEW_DEADLINE_MS));
    if (!election->fresh) {
        return reply->outcome == OUTCOME_CONFLICT ? now_ms : poll_ms;
    }
    if (reply->type == REQUEST_PUT_LEASE && election->goal == GOAL_LEAD) {
        return election->sent_ms + RENEW_INTERVAL_MS;
    }
    return min_i64(poll_ms, max_i64(expiry_ms(election), now_ms));
}

void election_on_reply(struct election *election, const struct reply *reply, struct instant now)
{
    if (!election->awaiting_reply || reply->id != election->request.id) {
        return;
    }
    bool missing = reply->type == REQUEST_GET_LEASE && reply->outcome == OUTCOME_GONE;
    election->awaiting_reply = false;
    election->fresh = reply->outcome == OUTCOME_DONE || missing;
    if (missing) {
        /* Deleting the Lease does not stop its holder, so whoever we saw is still waited for. */
        struct lease vanished = election->lease;
        vanished.resource_version = "";
        vanished.metadata = NULL;
        observe(election, &vanished, now.monotonic_ms);
    } else if (election->fresh) {
        election->found_lease |= reply->type == REQUEST_GET_LEASE;
        observe(election, &reply->lease, now.monotonic_ms);
    }

    if (election->fresh && !is_ours(election)) {
        election->lead_until_ms = INT64_MIN;
        if (election->goal == GOAL_RESIGN) {
            election->goal = GOAL_NONE;
        }
    } else if (election->fresh && reply->type == REQUEST_PUT_LEASE && election->goal == GOAL_LEAD) {
        election->lead_until_ms = election->sent_ms + RENEW_DEADLINE_MS;
    }
    election->next_ms = next_request_ms(election, reply, now.monotonic_ms);
    election->first_attempt &=
        reply->type == REQUEST_GET_LEASE && may_claim(election, now.monotonic_ms);
}

int64_t election_deadline_ms(const struct election *election)
{
    bool idle = election->awaiting_reply || election->goal == GOAL_NONE;
    return idle ? TIME_NEVER : election->next_ms;
}

int64_t election_lead_until_ms(const struct election *election)
{
    return election->lead_until_ms;
}

bool election_is_opening(const struct election *election)
{
    return election->first_attempt;
}

bool election_is_first_leader(const struct election *election)
{
    return !election->found_lease && is_ours(election);
}

void election_resign(struct election *election)
{
    if (election->goal != GOAL_LEAD) {
        return;
    }
    bool may_hold = is_ours(election) || election->request.type == REQUEST_PUT_LEASE;
    election->goal = may_hold ? GOAL_RESIGN : GOAL_NONE;
    election->lead_until_ms = INT64_MIN;
    election->next_ms = INT64_MIN;
}

bool election_has_resigned(const struct election *election)
{
    return election->goal == GOAL_NONE;
}
