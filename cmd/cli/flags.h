/* Command-line flags, declared in tables and spelt as Go's flag package has them: one dash or two,
 * and the value after "=" or a space. Operands may stand between flags, and "--" ends the flags. */
#pragma once

#include "core/base/arena.h"
#include "core/base/error.h"

/* Each type fills a field of its own C type. But for a list, the last value given wins. */
enum flag_type {
    FLAG_STRING,    /* const char *, NULL without a value or a default. */
    FLAG_CHOICE,    /* const char *, one of the words in the placeholder, such as "text|json". */
    FLAG_LIST,      /* struct string_list, an item each time it is given. */
    FLAG_NUMBER,    /* size_t, from 0 to `max`. */
    FLAG_DURATION,  /* int64_t in milliseconds, TIME_NEVER without a value or a default. */
    FLAG_BOOL,      /* bool. Its value is optional, so it only ever comes after "=". */
    FLAG_RECURSIVE, /* Given as a FLAG_BOOL. Its field is another flag's list of files, in which it
                     * replaces each folder with the manifests under it. */
};

struct flag {
    const char *name;  /* Without dashes. */
    const char *alias; /* A second name, such as "f", or NULL. */
    enum flag_type type;
    size_t offset;           /* Of its field, in its table's struct. */
    const char *placeholder; /* Stands for the value in help: "FILE". */
    const char *fallback;    /* The default, as it would be typed, or NULL. */
    size_t max;
    const char *help; /* NULL keeps the flag out of help. */
};

/* A table of flags, which several commands can share, and where its struct lies in the options. */
struct flag_group {
    const struct flag *flags; /* Up to the first NULL name. */
    size_t offset;
};

bool flag_takes_value(const struct flag *flag);

/* The flag that is spelt so, with its dashes; or NULL. */
const struct flag *flags_find(const struct flag_group *groups, const char *typed);

/* Fills zeroed `options` and `operands`, which then borrow from the arguments and the arena.
 * `groups` ends at the first NULL table. */
MUST_USE bool flags_parse(const struct flag_group *groups, struct string_list arguments,
                          struct arena *arena, void *options, struct string_list *operands,
                          struct error *error);
