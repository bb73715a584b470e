/* All the pages of one list. A page names the next before its items begin, so the server can fetch
 * the next while this one arrives. Their items may then alternate, which is harmless, since all
 * pages show the same version. */
#pragma once

#include "adapters/kube/response_stream.h"

struct pager;

/* The listener is `ended` once: when every page is whole, or at the first that fails. */
struct pager *pager_new(struct multi_handle *multi, enum kind kind, bool from_cache,
                        struct response_stream_listener listener);

/* Cancels any transfer that is still running. NULL is fine. */
void pager_free(struct pager *pager);

/* Asks for the next page, if it is known and there is room. Not from within a curl callback. */
void pager_advance(struct pager *pager);

/* Of the page that has been silent for longest. */
int64_t pager_heard_ms(const struct pager *pager);
