#include "core/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/base/strings.h"

/* A precision such as "%.64s" counts bytes. Half a character would come back from the API server as
 * U+FFFD, and so a status that quotes it would never look as it was written. */
static void replace_cut_characters(char *text)
{
    char *out = text;
    while (*text != '\0') {
        uint8_t lead = (uint8_t)*text;
        size_t whole = 1U + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
        size_t found = 1;
        while (found < whole && ((uint8_t)text[found] & 0xC0U) == 0x80U) {
            found++;
        }
        size_t kept = found == whole ? whole : 1;
        memmove(out, found == whole ? text : "?", kept);
        out += kept;
        text += found;
    }
    *out = '\0';
}

bool error_set(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof error->message) {
        error->message[string_fit(error->message, sizeof error->message - 2)] = '\0';
    }
    replace_cut_characters(error->message);
    return false;
}

bool error_wrap(struct error *error, const char *format, ...)
{
    struct error cause = *error;
    char context[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    int kept = (int)string_fit(context, sizeof context / 2); /* The cause matters more. */
    return error_set(error, "%.*s: %s", kept, context, cause.message);
}
