/* libFuzzer's entry points. libFuzzer ignores flags with two dashes, so --target=NAME is ours. */
#include <jansson.h>
#include <stdio.h>

#include "test/fuzz/mutator.h"
#include "test/fuzz/target.h"

#define TARGET_FLAG "--target="

static const struct target_entry {
    const char *name;
    void (*run)(struct sample sample);
} TARGETS[] = {
    {"admission", fuzz_admission},
    {"agent", fuzz_agent},
    {"annotations", fuzz_annotations},
    {"certificates", fuzz_certificates},
    {"kubeconfig", fuzz_kubeconfig},
    {"manifest", fuzz_manifest},
    {"protobuf", fuzz_protobuf},
    {"recording", fuzz_recording},
    {"reply", fuzz_reply},
    {"selectors", fuzz_selectors},
    {"stream", fuzz_stream},
    {"times", fuzz_times},
};

static const struct target_entry *chosen;

/* NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's. */
int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t max_length, unsigned seed);
/* NOLINTEND(readability-identifier-naming) */

int LLVMFuzzerInitialize(const int *count, char ***arguments)
{
    json_object_seed(1);
    for (int i = 1; i < *count; i++) {
        const char *argument = (*arguments)[i];
        for (size_t j = 0; j < COUNT_OF(TARGETS) && string_starts_with(argument, TARGET_FLAG);
             j++) {
            if (string_equal(argument + strlen(TARGET_FLAG), TARGETS[j].name)) {
                chosen = &TARGETS[j];
                return 0;
            }
        }
    }
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        (void)fprintf(stderr, "%s " TARGET_FLAG "%s\n", i == 0 ? "Give" : "  or", TARGETS[i].name);
    }
    _Exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct span span = {(const char *)bytes, length};
    /* On the heap, unlike the arena's strings, so that a read past its end is seen. */
    char *text = strndup(span.bytes, length);
    chosen->run((struct sample){span, text, &arena});
    free(text);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t max_length, unsigned seed)
{
    return mutator_change((char *)bytes, length, max_length, &(struct random){seed});
}
