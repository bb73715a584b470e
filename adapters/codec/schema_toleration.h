#pragma once

#include "adapters/codec/schema.h"

extern const struct field TOLERATION_FIELDS[]; /* struct toleration, unchecked */
