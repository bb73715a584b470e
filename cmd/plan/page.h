/* Text for people on standard output, and progress on standard error. Everything is escaped for the
 * terminal here, so callers pass names and messages as they are. */
#pragma once

#include "core/base/arena.h"
#include "core/base/buffer.h"

enum tone {
    TONE_PLAIN,
    TONE_HEADING,
    TONE_GOOD,
    TONE_CAUTION,
    TONE_BAD,
};

enum {
    PAGE_COLUMNS_MAX = 5
};

struct page_row {
    enum tone tone;
    const char *cells[PAGE_COLUMNS_MAX]; /* Up to the first NULL. */
};

struct page {
    bool coloured;
    struct arena arena; /* Also for the caller's own strings. */
    struct {
        struct page_row *items;
        size_t count;
    } table;
};

/* It has colour only on a terminal, and not under NO_COLOR. */
void page_init(struct page *page);
/* Prints what is left. */
void page_fini(struct page *page);

void page_line(struct page *page, enum tone tone, const char *format, ...) PRINTF_LIKE(3, 4);
void page_gap(struct page *page);

/* Rows are indented, and aligned with those next to them. */
void page_row(struct page *page, struct page_row row);
#define PAGE_ROW(page, tone, ...) page_row(page, (struct page_row){tone, {__VA_ARGS__}})

/* One line that each call replaces. Shown only on a terminal. */
void progress_show(const char *format, ...) PRINTF_LIKE(1, 2);
void progress_clear(void);

void warning_show(const char *format, ...) PRINTF_LIKE(1, 2);
