/* For measuring work that is over within a millisecond. */
#pragma once

/* Seconds since some fixed moment. Only differences mean anything. */
double stopwatch_now_s(void);
