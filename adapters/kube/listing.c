#include "adapters/kube/listing.h"

#include "core/base/memory.h"

enum {
    PAGE_OBJECTS = 500,
    PAGES_FLYING_MAX = 2,
};

struct page {
    struct listing *listing;
    struct feed *feed; /* NULL while the place is free. */
};

struct listing {
    struct multiplexer *multiplexer;
    enum kind kind;
    struct feed_listener listener;
    struct page pages[PAGES_FLYING_MAX];
    char *next_page; /* The token of a page that is yet to be asked for, or NULL. */
};

static void on_answered(void *context)
{
    const struct listing *listing = ((struct page *)context)->listing;
    listing->listener.answered(listing->listener.context);
}

static void on_item(void *context, const struct stream_item *item)
{
    struct listing *listing = ((struct page *)context)->listing;
    if (item->type == STREAM_PAGE && item->next_page[0] != '\0') {
        text_replace(&listing->next_page, item->next_page);
    }
    listing->listener.accept(listing->listener.context, item);
}

static bool is_whole(const struct listing *listing)
{
    for (size_t i = 0; i < PAGES_FLYING_MAX; i++) {
        if (listing->pages[i].feed != NULL) {
            return false;
        }
    }
    return listing->next_page == NULL;
}

static void on_ended(void *context, const struct feed_end *end)
{
    struct page *page = context;
    struct listing *listing = page->listing;
    feed_free(page->feed);
    page->feed = NULL;
    if (end->clean && !is_whole(listing)) {
        listing_advance(listing);
    } else {
        listing->listener.ended(listing->listener.context, end);
    }
}

struct listing *listing_new(struct multiplexer *multiplexer, enum kind kind,
                            struct feed_listener listener)
{
    struct listing *listing = memory_new(sizeof *listing);
    *listing = (struct listing){multiplexer, kind, listener, .next_page = text_copy("")};
    listing_advance(listing);
    return listing;
}

void listing_free(struct listing *listing)
{
    if (listing == NULL) {
        return;
    }
    for (size_t i = 0; i < PAGES_FLYING_MAX; i++) {
        feed_free(listing->pages[i].feed);
    }
    free(listing->next_page);
    free(listing);
}

void listing_advance(struct listing *listing)
{
    for (size_t i = 0; i < PAGES_FLYING_MAX && listing->next_page != NULL; i++) {
        struct page *page = &listing->pages[i];
        if (page->feed == NULL) {
            page->listing = listing;
            page->feed =
                feed_new(listing->multiplexer, listing->kind, STREAM_LIST,
                         request_encode_list(listing->kind, PAGE_OBJECTS, listing->next_page),
                         (struct feed_listener){page, on_answered, on_item, on_ended});
            text_replace(&listing->next_page, NULL);
        }
    }
}

int64_t listing_heard_ms(const struct listing *listing)
{
    int64_t heard_ms = TIME_NEVER;
    for (size_t i = 0; i < PAGES_FLYING_MAX; i++) {
        if (listing->pages[i].feed != NULL) {
            heard_ms = time_earlier(heard_ms, feed_heard_ms(listing->pages[i].feed));
        }
    }
    assert(heard_ms != TIME_NEVER);
    return heard_ms;
}
