#include "core/base/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "core/base/text.h"

bool error_set(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof error->message) {
        error->message[text_fit(error->message, sizeof error->message - 2)] = '\0';
    }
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
    int kept = (int)text_fit(context, sizeof context / 2); /* The cause matters more. */
    return error_set(error, "%.*s: %s", kept, context, cause.message);
}
