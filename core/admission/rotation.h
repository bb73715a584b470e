/* When the webhook's own CA and certificate are replaced, and in what order.
 *
 * No admission fails as long as the API server trusts whatever any replica serves. So a new CA
 * first joins the old one in the bundle, signs nothing until that bundle has been in place for a
 * while, and the old CA stays until it expires, which no certificate that it signed outlives. */
#pragma once

#include "core/base/instant.h"

/* A certificate is replaced when a third of its lifetime is left. */
struct rotation_lifetimes {
    int64_t leaf_ms;
    int64_t authority_ms; /* At least `leaf_ms`. */
};

/* On the wall clock. Zeroed, it stands for a certificate that is missing or unusable. */
struct validity {
    int64_t from_ms;
    int64_t until_ms;
};

struct rotation_state {
    struct validity signer; /* The newest CA, the only one whose key is kept. */
    struct validity leaf;
    bool leaf_is_by_signer;
    int64_t first_expiry_ms; /* Among all the CAs in the bundle. */
    int64_t trusted_for_ms;  /* How long every webhook has been seen to carry this very bundle. */
};

enum rotation_step {
    ROTATION_NONE,
    ROTATION_ADD_AUTHORITY, /* A new signer, at the front of the bundle. */
    ROTATION_ISSUE_LEAF,    /* By the signer. */
    ROTATION_DROP_EXPIRED,  /* From the bundle. */
};

/* Taking the steps one after another, at one moment, ends at ROTATION_NONE within four. */
enum rotation_step rotation_next(const struct rotation_state *state,
                                 struct rotation_lifetimes lifetimes, int64_t now_ms);

/* A validity begins a little in the past, for API servers whose clocks run behind. */
struct validity rotation_authority_validity(struct rotation_lifetimes lifetimes, int64_t now_ms);
struct validity rotation_leaf_validity(struct rotation_lifetimes lifetimes, struct validity signer,
                                       int64_t now_ms);

/* How often a replica must check the Secret, to follow each step in time. */
int64_t rotation_period_ms(struct rotation_lifetimes lifetimes);
