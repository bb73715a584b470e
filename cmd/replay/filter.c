#include "cmd/replay/filter.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

#include "adapters/record/reader.h"
#include "cmd/cli/flags_io.h"
#include "cmd/cli/operand.h"

/* A fault ends the search, and the replay then reports it when it gets there. */
static bool find_end(const char *path, int64_t *end_ms, struct error *error)
{
    struct stat file;
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode)) {
        return error_set(error, "--since: a duration needs a file that can be read twice; give a "
                                "time, such as 2026-03-14T02:00:00Z");
    }
    struct reader *reader = reader_new(path, error);
    if (reader == NULL) {
        return false;
    }
    for (const struct recorded *recorded;
         (recorded = reader_next(reader, error)) != NULL && recorded->record.type != RECORD_END;) {
        *end_ms = recorded->record.now.wall_ms;
    }
    reader_free(reader);
    return true;
}

bool timeline_filter_init(struct timeline_filter *filter, const char *path, const char *node,
                          const char *since, struct error *error)
{
    *filter = (struct timeline_filter){.node = node != NULL ? operand_node_name(node) : NULL};
    int64_t ago_ms = TIME_UNSET;
    if (since != NULL && !since_parse(since, &filter->since_ms, &ago_ms, error)) {
        return false;
    }
    if (ago_ms == TIME_UNSET) {
        return true;
    }
    int64_t end_ms = 0;
    bool found = find_end(path, &end_ms, error);
    filter->since_ms = end_ms - ago_ms;
    return found;
}

/* Whether a name goes on at `text`, in this direction. A full stop after one does not count. */
static bool continues_name(const char *text, bool forwards)
{
    return isalnum((unsigned char)*text) || *text == '-' ||
           (*text == '.' && (!forwards || isalnum((unsigned char)text[1])));
}

static bool mentions(const char *text, const char *node)
{
    for (const char *at = text; *at != '\0' && (at = strstr(at, node)) != NULL; at++) {
        if ((at == text || !continues_name(at - 1, false)) &&
            !continues_name(at + strlen(node), true)) {
            return true;
        }
    }
    return false;
}

bool timeline_filter_admits(const struct timeline_filter *filter, int64_t wall_ms, const char *node,
                            const char *text)
{
    return wall_ms >= filter->since_ms &&
           (filter->node == NULL ||
            (node != NULL ? string_equal(node, filter->node) : mentions(text, filter->node)));
}
