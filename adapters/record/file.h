/* The file behind a recorder. */
#pragma once

#include "adapters/codec/bytes/span.h"
#include "ports/events.h"

/* A new file that only its owner can read. A recording that is already there moves to the first
 * free name of PATH.1, PATH.2 and so on. A pipe or a device is opened as it is, and never waited
 * for. Returns a descriptor, or -1 with errno set. */
int record_file_create(const char *path, struct log_port log);

/* Only a regular file can be rotated. */
bool record_file_is_regular(int file);

/* Makes PATH.next, which is to follow PATH, in the room that deleting PATH.previous frees. */
int record_file_create_next(const char *path);

/* PATH becomes PATH.previous, and PATH.next becomes PATH. Sets errno on failure. */
MUST_USE bool record_file_rotate(const char *path);
void record_file_discard_next(const char *path);

/* Appends all of the bytes or, as far as it can see to that, none. Sets errno on failure. */
MUST_USE bool record_file_append(int file, size_t file_bytes, struct span bytes);
