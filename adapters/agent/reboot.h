/* The ways to carry out a reboot. */
#pragma once

#include "ports/agent.h"

/* Asks systemd for a clean reboot, which needs the host's PID namespace. */
struct reboot_port systemd_reboot_port(void);

/* Appends a line to the file, and leaves the machine alone. The port borrows the path. */
struct reboot_port file_reboot_port(const char *path);
