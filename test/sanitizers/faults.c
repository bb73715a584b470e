/* Each of these has a deliberate fault and no failing assertion. */

#include <criterion/criterion.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static void *volatile pointer;
static volatile int number;
static atomic_bool written;

Test(fault, leak)
{
    /* Several, as the last address may linger in a register. */
    for (int i = 0; i < 10; i++) {
        pointer = malloc(64);
    }
}

Test(fault, overflow)
{
    number = INT_MAX;
    number++;
}

static void *write_number(void *unused)
{
    number = 1;
    atomic_store_explicit(&written, true, memory_order_relaxed);
    return unused;
}

/* ThreadSanitizer can miss two writes at the very same moment. A relaxed flag keeps them apart
 * without ordering them. */
Test(fault, race)
{
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, write_number, NULL), 0);
    while (!atomic_load_explicit(&written, memory_order_relaxed)) {
        sched_yield();
    }
    number = 2;
    pthread_join(thread, NULL);
}
