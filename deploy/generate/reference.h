/* The field tables as docs/reference.md. */
#pragma once

#include "deploy/generate/custom_kind.h"

section_writer append_reference;
