/* The forms that every command's -o json shares. */
#pragma once

#include <stdio.h>

#include "adapters/codec/json/tree.h"
#include "core/model/reference.h"

json_t *time_to_json(int64_t time_ms);

/* As "Kind/name". */
json_t *reference_to_json(struct reference reference);

/* Prints the report indented and with a newline, and takes it over. */
void report_print(FILE *out, json_t *report);
