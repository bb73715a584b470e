#pragma once

#include "core/base/instant.h"

struct clock_port {
    void *self;
    struct instant (*now)(void *self);
};
