/* Drives the backend through its port, about one node or object that is named after the test. */
#pragma once

#include "test/contract/backend.h"

struct contract_client {
    struct backend backend;
    enum kind kind;
    const char *name;
    struct arena arena;

    /* As the watch last showed it. The one that fits the kind is set while it exists. */
    const struct node *node;
    struct object *object;
    const char *resource_version;

    size_t changes; /* Upserts and deletions that the watch has shown, lists included. */
    size_t awaited;
    size_t syncs;
    size_t replies;
    uint64_t last_request;
    const struct reply *reply;
};

/* Criterion gives each test a process, and so a client, of its own. */
extern struct contract_client client;

void contract_client_open(void);
void contract_client_close(void);

/* Syncs the kind, and waits for the end of the list. */
void contract_client_sync(enum kind kind);
/* Creates it from a spec in JSON, and waits for the watch to show it. Syncs first if need be. */
void contract_client_create(enum kind kind, const char *spec);
void contract_client_apply(const char *spec);
void contract_client_delete(void);
/* Waits for one more change than the last call did, and fails if more than one comes. */
void contract_client_await_change(void);

/* Fills in the id, and the target and expiry where they are missing, and waits for the reply. */
struct reply contract_client_ask(struct request request);
/* Asks, expects a new version, and waits for the watch to show that version. */
void contract_client_write(struct request request);

#define EXPECT_OUTCOME(asked, expected)                                                        \
    do {                                                                                       \
        struct reply got = (asked);                                                            \
        cr_assert(got.outcome == (expected), "outcome %d: %s", (int)got.outcome, got.message); \
    } while (0)
