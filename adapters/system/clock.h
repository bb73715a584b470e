/* The machine's clocks. The monotonic one keeps counting while the machine is suspended, or a
 * leader would wake up believing in its lease. */
#pragma once

#include "ports/clock.h"

struct instant system_now(void);
struct clock_port system_clock_port(void);

/* A number that differs from process to process. Not for keys. */
uint64_t system_seed(void);
