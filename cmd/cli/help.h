/* Help, generated from the commands' own tables. `program` is what the user types to run us. */
#pragma once

#include "cmd/cli/command.h"

/* `commands` ends with NULL. */
void help_print_overview(const char *program, const struct command *const *commands);

void help_print_command(const char *program, const struct command *command);
