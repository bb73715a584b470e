/* Ports for when nobody is listening. */
#pragma once

#include "ports/events.h"

struct events_port discard_events_port(void);
struct log_port discard_log_port(void);
