#pragma once

#include "adapters/codec/schema/schema.h"

extern const struct field TOLERATION_FIELDS[]; /* struct toleration, unchecked */
