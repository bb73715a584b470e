#pragma once

/* Asks Linux, from 6.12, to run this thread in short time slices. On a busy machine it then runs
 * sooner after it wakes, and gets no more of the CPU than before. It needs no rights. */
void scheduler_prefer_latency(void);
