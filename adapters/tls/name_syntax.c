#include "adapters/tls/name_syntax.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>

#include "core/base/arena.h"

#define URI_PUNCTUATION "-._~!$&'()*+,;=:%"

/* The end of the run of letters, digits and `punctuation` that `text` begins with. */
static const char *skip(const char *text, const char *punctuation)
{
    while (*text != '\0' && (isalnum((unsigned char)*text) || strchr(punctuation, *text) != NULL)) {
        text++;
    }
    return text;
}

bool name_is_domain(const char *text)
{
    return text[0] == '\0' || (text[0] != '.' && text[strlen(text) - 1] != '.' &&
                               strstr(text, "..") == NULL && strchr(text, ' ') == NULL);
}

bool name_is_host(const char *text)
{
    return text[0] != '\0' && name_is_domain(text) && *skip(text, "-_.") == '\0' &&
           text[0] != '-' && strstr(text, ".-") == NULL;
}

bool name_is_mailbox(const char *text)
{
    if (text[0] == '"') {
        const char *end = text + 1;
        while (*end != '"' && *end != '\0') {
            end += end[0] == '\\' && end[1] != '\0' ? 2 : 1;
        }
        return string_starts_with(end, "\"@") && name_is_domain(end + 2);
    }
    CLEANUP(arena_fini) struct arena arena = {0};
    const char *at = skip(text, "!#$%&'*+-/=?^_`{|}~.");
    return at > text && *at == '@' && name_is_domain(at + 1) &&
           name_is_domain(arena_string_sized(&arena, text, (size_t)(at - text)));
}

/* Takes all that comes before the first of `stops` off `rest`. */
static const char *take_until(const char **rest, const char *stops, struct arena *arena)
{
    size_t length = strcspn(*rest, stops);
    *rest += length;
    return arena_string_sized(arena, *rest - length, length);
}

static bool has_valid_escapes(const char *text, bool in_host)
{
    for (; (text = strchr(text, '%')) != NULL; text++) {
        if (in_host ? !string_starts_with(text, "%25")
                    : !isxdigit((unsigned char)text[1]) || !isxdigit((unsigned char)text[2])) {
            return false;
        }
    }
    return true;
}

static bool is_optional_port(const char *text)
{
    return text[0] == '\0' || (text[0] == ':' && text[1 + strspn(text + 1, "0123456789")] == '\0');
}

static bool is_host_and_port(const char *text, struct arena *arena)
{
    const char *rest = text[0] == '[' ? text + 1 : text;
    if (*skip(rest, URI_PUNCTUATION "]<>\"") != '\0' || !has_valid_escapes(text, true) ||
        !name_is_domain(text)) {
        return false;
    }
    if (text[0] != '[') {
        const char *port = strrchr(text, ':');
        return port == NULL || is_optional_port(port);
    }
    struct in6_addr address;
    const char *end = strrchr(text, ']');
    return end != NULL && is_optional_port(end + 1) && strstr(text, "%25]") == NULL &&
           inet_pton(AF_INET6, take_until(&rest, "%]", arena), &address) == 1 &&
           (rest == end || *rest == '%');
}

static bool is_authority(const char *text, struct arena *arena)
{
    const char *at = strrchr(text, '@');
    return at == NULL ? is_host_and_port(text, arena)
                      : skip(text, URI_PUNCTUATION "@") > at && has_valid_escapes(text, false) &&
                            is_host_and_port(at + 1, arena);
}

bool name_is_uri(const char *text)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    const char *fragment = strchr(text, '#');
    if (fragment != NULL && !has_valid_escapes(fragment, false)) {
        return false;
    }
    const char *path = take_until(&text, "?#", &arena);
    const char *colon = skip(path, "+-.");
    if (isalpha((unsigned char)path[0]) && *colon == ':') {
        path = colon + 1;
        if (path[0] != '/') { /* Anything may follow a scheme such as "urn:". */
            return true;
        }
    } else if (path[strcspn(path, ":/")] == ':') {
        return false;
    }
    if (string_starts_with(path, "//")) {
        path += strlen("//");
        if (!is_authority(take_until(&path, "/", &arena), &arena)) {
            return false;
        }
    }
    return has_valid_escapes(path, false);
}
