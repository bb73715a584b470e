/* All the pages of one list. A page names the next before its items begin, so the server can fetch
 * the next while this one arrives. Their items may then alternate, which is harmless, since all
 * pages show the same version. */
#pragma once

#include "adapters/kube/feed.h"

struct listing;

/* The listener is `ended` once: when every page is whole, or at the first that fails. */
struct listing *listing_new(struct multiplexer *multiplexer, enum kind kind,
                            struct feed_listener listener);

/* Abandons it if it is still running. NULL is fine. */
void listing_free(struct listing *listing);

/* Asks for the next page, if it is known and there is room. Not from within a curl callback. */
void listing_advance(struct listing *listing);

/* Of the page that has been silent for longest. */
int64_t listing_heard_ms(const struct listing *listing);
