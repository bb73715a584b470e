/* The commands of the scenario language, which docs/testing.md describes. */
#pragma once

#include "test/scenario/env.h"

struct scenario_verb {
    const char *name;
    const char *usage;
    size_t words_min; /* After its name. */
    bool (*run)(struct scenario_env *env, struct string_list words, struct error *error);
    /* In place of `run`: edits each node that the first word names, and gets the other words. */
    bool (*edit)(struct scenario_env *env, struct node *node, struct string_list words,
                 struct error *error);
};

/* Each ends with a verb that has no name. */
extern const struct scenario_verb NODE_VERBS[];
extern const struct scenario_verb OBJECT_VERBS[];
extern const struct scenario_verb FAKE_OBJECTS_VERBS[];
extern const struct scenario_verb WORKLOAD_VERBS[];
extern const struct scenario_verb OPERATOR_VERBS[];

/* Carries out commands that are separated by ";". The operator does not run between them. */
MUST_USE bool verbs_run(struct scenario_env *env, const char *line, struct error *error);

/* Leaves out empty parts. */
struct string_list words_split(struct arena *arena, const char *text, const char *separators);
const char *words_join(struct arena *arena, struct string_list words, const char *separator);
struct string_list words_after(struct string_list words, size_t count);
/* Expands "a,n08..10" to a, n08, n09 and n10. */
struct string_list names_expand(struct arena *arena, const char *names);
/* The reverse, for sorted names; "none" if there are none. */
const char *names_fold(struct arena *arena, struct string_list names);
