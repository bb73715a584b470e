/* Text for people on standard output, and progress on standard error. Everything is escaped for the
 * terminal here, so callers pass names and messages as they are. */
#pragma once

#include <stdio.h>

#include "core/base/arena.h"
#include "core/base/buffer.h"

enum color {
    COLOR_PLAIN,
    COLOR_HEADING,
    COLOR_GOOD,
    COLOR_CAUTION,
    COLOR_BAD,
};

enum {
    PRINTER_COLUMNS_MAX = 5
};

struct printer_row {
    enum color color;
    const char *cells[PRINTER_COLUMNS_MAX]; /* Up to the first NULL. */
};

/* A zeroed printer is ready. Colour is used only on a terminal, and not under NO_COLOR. */
struct printer {
    size_t row_columns_max; /* A row is cut to this width, unless it is 0. */
    struct arena arena;     /* Also for the caller's own strings. */
    struct {
        struct printer_row *items;
        size_t count;
    } table;
};

struct screen {
    size_t rows;
    size_t columns;
};

/* The size of the terminal on standard output, or 0 by 0 if there is none. */
struct screen screen_size(void);
void screen_clear(void);

/* Asks on standard error and waits for a yes. True at once unless a person is there to answer. */
bool prompt_confirms(const char *question);

/* Prints the rows that are left. */
void printer_fini(struct printer *printer);

void printer_line(struct printer *printer, enum color color, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* The same, after an empty line. */
void printer_paragraph(struct printer *printer, enum color color, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* "a, b and 3 more", with at most `limit` names. */
const char *printer_names(struct printer *printer, struct string_list names, size_t limit);

/* Rows are indented, and aligned with those next to them. */
void printer_row(struct printer *printer, struct printer_row row);
#define PRINTER_ROW(printer, color, ...) \
    printer_row(printer, (struct printer_row){color, {__VA_ARGS__}})

/* A plain line, for output that has no table. */
void line_print(FILE *output, const char *format, ...) PRINTF_LIKE(2, 3);

/* One line that each call replaces. Shown only on a terminal. */
void progress_show(const char *format, ...) PRINTF_LIKE(1, 2);
void progress_clear(void);

void warning_show(const char *format, ...) PRINTF_LIKE(1, 2);
