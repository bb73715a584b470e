#include "adapters/system/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

bool file_read(const char *path, size_t bytes_max, struct buffer *content, struct error *error)
{
    FILE *file = fopen(path, "rbe");
    if (file == NULL) {
        return error_set(error, "%s: %s", path, strerror(errno));
    }
    size_t total = 0;
    while (total <= bytes_max && !feof(file) && !ferror(file)) {
        char chunk[4096];
        size_t length = fread(chunk, 1, sizeof chunk, file);
        buffer_append(content, chunk, length);
        total += length;
    }
    int failure = ferror(file) ? errno : 0;
    (void)fclose(file);
    if (failure != 0) {
        return error_set(error, "%s: %s", path, strerror(failure));
    }
    return total <= bytes_max || error_set(error, "%s: larger than %zu bytes", path, bytes_max);
}
