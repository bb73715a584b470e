#include "core/model/syntax.h"

#include <string.h>

enum {
    SUBDOMAIN_MAX = 253,
    NAME_MAX_BYTES = 63
};

#define NAME_RULE "at most 63 letters, digits, '-', '_' or '.', with a letter or digit at each end"

static bool is_lower_or_digit(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
}

static bool is_alphanumeric(char c)
{
    return is_lower_or_digit(c) || (c >= 'A' && c <= 'Z');
}

static bool is_subdomain(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        bool inside_label = i > 0 && i + 1 < length && text[i - 1] != '.' && text[i + 1] != '.';
        if (!is_lower_or_digit(text[i]) && !(inside_label && (text[i] == '-' || text[i] == '.'))) {
            return false;
        }
    }
    return length > 0 && length <= SUBDOMAIN_MAX;
}

static bool is_name(const char *text)
{
    size_t length = strlen(text);
    for (size_t i = 0; i < length; i++) {
        bool inside = i > 0 && i + 1 < length;
        if (!is_alphanumeric(text[i]) && !(inside && strchr("-_.", text[i]) != NULL)) {
            return false;
        }
    }
    return length > 0 && length <= NAME_MAX_BYTES;
}

bool syntax_check_subdomain(const char *text, struct error *error)
{
    return is_subdomain(text, strlen(text)) ||
           error_set(error,
                     "\"%.80s\" is not a DNS subdomain: at most 253 lower-case letters, digits, "
                     "'-' or '.', with a letter or digit at each end",
                     text);
}

bool syntax_check_qualified_name(const char *text, struct error *error)
{
    const char *slash = strchr(text, '/');
    bool valid = slash == NULL ? is_name(text)
                               : is_subdomain(text, (size_t)(slash - text)) && is_name(slash + 1);
    return valid || error_set(error,
                              "\"%.80s\" is not a qualified name: an optional lower-case domain "
                              "and '/', then " NAME_RULE,
                              text);
}

bool syntax_check_label_value(const char *text, struct error *error)
{
    return text[0] == '\0' || is_name(text) ||
           error_set(error, "\"%.80s\" is not a label value: " NAME_RULE, text);
}
