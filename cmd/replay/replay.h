/* The two things that `replay` does. Both print a timeline. */
#pragma once

#include <stdio.h>

#include "cmd/cli/command.h"
#include "cmd/replay/filter.h"

/* Checks that this release does what the recorded one did. */
enum exit_status replay_verify(const char *path, struct timeline_filter filter, FILE *output,
                               struct error *error);

/* Shows what the objects in the files would have done instead. */
enum exit_status replay_what_if(const char *path, struct string_list files,
                                struct timeline_filter filter, FILE *output, struct error *error);
