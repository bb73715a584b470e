/* Keeps a burst of requests from raising the process's memory for good. */
#pragma once

/* Before any thread is started. */
void allocator_prefer_small(void);

/* Gives free pages back to the system. It takes up to a millisecond. */
void allocator_trim(void);
