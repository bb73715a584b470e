/* The -o json output of the commands that operate a cluster. docs/commands.md has the keys. */
#pragma once

#include <stdio.h>

#include "core/model/node_repair.h"
#include "core/overview/overview.h"

/* The result of a command for one object. */
struct command_result {
    struct reference object;
    const char *result; /* A word or two, such as "paused". */
    const char *detail; /* May be "". */
};

struct command_results {
    struct command_result *items;
    size_t count;
};

void overview_print_json(FILE *out, const struct overview *overview);

/* The plan may be NULL. */
void command_results_print_json(FILE *out, struct command_results results, const struct plan *plan);

/* As a List that `kubectl get noderepairs` could have printed. */
void node_repairs_print_json(FILE *out, struct node_repairs repairs);
