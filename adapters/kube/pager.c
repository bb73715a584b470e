#include "adapters/kube/pager.h"

#include "core/base/memory.h"

enum {
    PAGE_OBJECTS = 500,
    PAGES_IN_FLIGHT_MAX = 2,
    PAGE_ATTEMPTS_MAX = 3,
};

struct page {
    struct pager *pager;
    struct response_stream *response; /* NULL while the slot is free. */
    char *token;
    unsigned attempts;
    bool named_next;
};

struct pager {
    struct multi_handle *multi;
    enum kind kind;
    bool from_cache;
    struct response_stream_listener listener;
    struct page pages[PAGES_IN_FLIGHT_MAX];
    char *next_page; /* The token of a page that is yet to be asked for, or NULL. */
};

static void on_answered(void *context)
{
    const struct pager *pager = ((struct page *)context)->pager;
    pager->listener.answered(pager->listener.context);
}

static void on_item(void *context, const struct stream_item *item)
{
    struct page *page = context;
    struct pager *pager = page->pager;
    if (item->type == STREAM_PAGE && item->next_page[0] != '\0' && !page->named_next) {
        page->named_next = true;
        string_replace(&pager->next_page, item->next_page);
    }
    pager->listener.accept(pager->listener.context, item);
}

static bool is_whole(const struct pager *pager)
{
    for (size_t i = 0; i < PAGES_IN_FLIGHT_MAX; i++) {
        if (pager->pages[i].response != NULL) {
            return false;
        }
    }
    return pager->next_page == NULL;
}

static void on_ended(void *context, const struct response_stream_end *end);

static void request_page(struct page *page)
{
    const struct pager *pager = page->pager;
    page->attempts++;
    struct api_request request = request_encode_list(pager->kind, PAGE_OBJECTS, page->token);
    if (pager->from_cache && page->token[0] == '\0') {
        request_path_parameter(&request.path, "resourceVersion", "0");
    }
    page->response = response_stream_new(
        pager->multi, pager->kind, STREAM_LIST, request,
        (struct response_stream_listener){page, on_answered, on_item, on_ended});
}

static void on_ended(void *context, const struct response_stream_end *end)
{
    struct page *page = context;
    struct pager *pager = page->pager;
    response_stream_free(page->response);
    page->response = NULL;
    /* A token names a version, so a page that was cut can be had again. The first has no token. */
    if (!end->clean && end->status == 0 && page->token[0] != '\0' &&
        page->attempts < PAGE_ATTEMPTS_MAX) {
        request_page(page);
    } else if (end->clean && !is_whole(pager)) {
        pager_advance(pager);
    } else {
        pager->listener.ended(pager->listener.context, end);
    }
}

struct pager *pager_new(struct multi_handle *multi, enum kind kind, bool from_cache,
                        struct response_stream_listener listener)
{
    struct pager *pager = memory_new(sizeof *pager);
    *pager = (struct pager){multi, kind, from_cache, listener, .next_page = string_copy("")};
    pager_advance(pager);
    return pager;
}

void pager_free(struct pager *pager)
{
    if (pager == NULL) {
        return;
    }
    for (size_t i = 0; i < PAGES_IN_FLIGHT_MAX; i++) {
        response_stream_free(pager->pages[i].response);
        free(pager->pages[i].token);
    }
    free(pager->next_page);
    free(pager);
}

void pager_advance(struct pager *pager)
{
    for (size_t i = 0; i < PAGES_IN_FLIGHT_MAX && pager->next_page != NULL; i++) {
        struct page *page = &pager->pages[i];
        if (page->response == NULL) {
            free(page->token);
            *page = (struct page){pager, .token = pager->next_page};
            pager->next_page = NULL;
            request_page(page);
        }
    }
}

int64_t pager_heard_ms(const struct pager *pager)
{
    int64_t heard_ms = TIME_NEVER;
    for (size_t i = 0; i < PAGES_IN_FLIGHT_MAX; i++) {
        if (pager->pages[i].response != NULL) {
            heard_ms = min_i64(heard_ms, response_stream_heard_ms(pager->pages[i].response));
        }
    }
    assert(heard_ms != TIME_NEVER);
    return heard_ms;
}
