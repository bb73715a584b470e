/* Makes the sanitizers and Criterion work together. Linked into every suite. */

#include <stdlib.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
const char *__asan_default_options(void);
const char *__ubsan_default_options(void);
const char *__tsan_default_options(void);

/* Leaks are found after a test has reported its result. From then on Criterion ignores the exit
 * status, but not a signal. */
const char *__asan_default_options(void)
{
    return "abort_on_error=1:detect_stack_use_after_return=1";
}

const char *__ubsan_default_options(void)
{
    return "print_stacktrace=1";
}

const char *__tsan_default_options(void)
{
    return "halt_on_error=1:abort_on_error=1";
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

#if defined(__SANITIZE_THREAD__) && defined(__x86_64__)
/* Criterion shares memory with each test at 0x200000000000 + rand_r() * 16 MiB, and
 * ThreadSanitizer reserves nearly all of that range. This steers it to the gap just below the
 * program, from 0x550000000000. Nothing of ours calls rand_r. */
int rand_r(unsigned int *seed)
{
    return 0x350000 + (int)(++*seed % 0x1000);
}
#endif
