#include "cmd/cli/printer.h"

#include <strings.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "adapters/system/escape.h"

enum {
    ALIGNED_WIDTH_MAX = 64 /* A longer cell sticks out, and does not widen every other row. */
};

static bool is_terminal(int descriptor)
{
    return isatty(descriptor) == 1 && !string_equal(getenv("TERM"), "dumb");
}

struct screen screen_size(void)
{
    struct winsize size;
    if (!is_terminal(STDOUT_FILENO) || ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0) {
        return (struct screen){0};
    }
    return (struct screen){size.ws_row, size.ws_col};
}

void screen_clear(void)
{
    if (is_terminal(STDOUT_FILENO)) {
        (void)fputs("\033[H\033[J", stdout);
    }
}

bool prompt_confirms(const char *question)
{
    if (isatty(STDIN_FILENO) != 1 || isatty(STDERR_FILENO) != 1) {
        return true;
    }
    (void)fflush(stdout);
    (void)fprintf(stderr, "%s [y/N] ", question);
    char answer[16];
    return fgets(answer, sizeof answer, stdin) != NULL &&
           (strcasecmp(answer, "y\n") == 0 || strcasecmp(answer, "yes\n") == 0);
}

static bool uses_color(void)
{
    const char *no_color = getenv("NO_COLOR");
    return (no_color == NULL || no_color[0] == '\0') && is_terminal(STDOUT_FILENO);
}

static const char *escaped(struct arena *arena, const char *text)
{
    CLEANUP(buffer_fini) struct buffer safe = {0};
    escape_for_terminal(&safe, text);
    return arena_string(arena, buffer_string(&safe));
}

static void print_line(enum color color, const char *line)
{
    static const char *const CODES[] = {
        [COLOR_HEADING] = "1", [COLOR_GOOD] = "32", [COLOR_CAUTION] = "33", [COLOR_BAD] = "31"};
    if (color != COLOR_PLAIN && uses_color()) {
        (void)printf("\033[%sm%s\033[0m\n", CODES[color], line);
    } else {
        (void)puts(line);
    }
}

static size_t width_of(const char *text)
{
    size_t characters = 0;
    for (; *text != '\0'; text++) {
        characters += ((uint8_t)*text & 0xC0U) != 0x80U ? 1 : 0;
    }
    return characters;
}

static void cut_to_width(struct buffer *line, size_t columns)
{
    static const char ELLIPSIS[] = "...";
    if (columns < sizeof ELLIPSIS || width_of(buffer_string(line)) <= columns) {
        return;
    }
    buffer_truncate(line, string_fit(line->bytes, columns - (sizeof ELLIPSIS - 1)));
    buffer_append_string(line, ELLIPSIS);
}

static size_t cell_count(const struct printer_row *row)
{
    size_t count = 0;
    while (count < PRINTER_COLUMNS_MAX && row->cells[count] != NULL) {
        count++;
    }
    while (count > 0 && row->cells[count - 1][0] == '\0') {
        count--;
    }
    return count;
}

static void print_table(struct printer *printer)
{
    size_t widths[PRINTER_COLUMNS_MAX] = {0};
    for (size_t i = 0; i < printer->table.count; i++) {
        const struct printer_row *row = &printer->table.items[i];
        for (size_t column = 0; column + 1 < cell_count(row); column++) {
            size_t width = width_of(row->cells[column]);
            if (width > widths[column] && width <= ALIGNED_WIDTH_MAX) {
                widths[column] = width;
            }
        }
    }
    for (size_t i = 0; i < printer->table.count; i++) {
        const struct printer_row *row = &printer->table.items[i];
        CLEANUP(buffer_fini) struct buffer line = {0};
        size_t padding = 0;
        for (size_t column = 0; column < cell_count(row); column++) {
            buffer_format(&line, "%*s  %s", (int)padding, "", row->cells[column]);
            size_t width = width_of(row->cells[column]);
            padding = width < widths[column] ? widths[column] - width : 0;
        }
        cut_to_width(&line, printer->row_columns_max);
        print_line(row->color, buffer_string(&line));
    }
    printer->table.count = 0;
}

void printer_fini(struct printer *printer)
{
    print_table(printer);
    arena_fini(&printer->arena);
}

void printer_line(struct printer *printer, enum color color, const char *format, ...)
{
    print_table(printer);
    va_list arguments;
    va_start(arguments, format);
    print_line(color, escaped(&printer->arena, arena_vformat(&printer->arena, format, arguments)));
    va_end(arguments);
}

void printer_paragraph(struct printer *printer, enum color color, const char *format, ...)
{
    printer_line(printer, COLOR_PLAIN, "%s", "");
    va_list arguments;
    va_start(arguments, format);
    printer_line(printer, color, "%s", arena_vformat(&printer->arena, format, arguments));
    va_end(arguments);
}

const char *printer_names(struct printer *printer, struct string_list names, size_t limit)
{
    size_t more = names.count > limit ? names.count - limit : 0;
    names.count -= more;
    const char *text = arena_join(&printer->arena, names, ", ");
    return more > 0 ? arena_format(&printer->arena, "%s and %zu more", text, more) : text;
}

void printer_row(struct printer *printer, struct printer_row row)
{
    for (size_t i = 0; i < PRINTER_COLUMNS_MAX && row.cells[i] != NULL; i++) {
        row.cells[i] = escaped(&printer->arena, row.cells[i]);
    }
    *ARENA_APPEND(&printer->arena, &printer->table) = row;
}

PRINTF_LIKE(4, 0)
static void print_between(FILE *output, const char *before, const char *after, const char *format,
                          va_list arguments)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    (void)fprintf(output, "%s%s%s", before,
                  escaped(&arena, arena_vformat(&arena, format, arguments)), after);
}

void line_print(FILE *output, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_between(output, "", "\n", format, arguments);
    va_end(arguments);
}

void progress_show(const char *format, ...)
{
    if (is_terminal(STDERR_FILENO)) {
        va_list arguments;
        va_start(arguments, format);
        print_between(stderr, "\r\033[K", "", format, arguments);
        va_end(arguments);
    }
}

void progress_clear(void)
{
    progress_show("%s", "");
}

void warning_show(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_between(stderr, "warning: ", "\n", format, arguments);
    va_end(arguments);
}
