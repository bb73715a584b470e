#include "core/remediation/decision.h"

#include <criterion/criterion.h>

#include "core/model/annotations.h"

static bool releases(const char *annotation, const char *name)
{
    struct pair pair = {ANNOTATION_RELEASED, annotation};
    return node_is_released(&(struct node){.annotations = {&pair, 1}}, name);
}

Test(decision, a_release_is_read_as_people_type_it)
{
    const char *typed[] = {"gpu", "disk,gpu", "disk, gpu", "gpu , disk", "gpu\n", ",\tgpu,"};
    for (size_t i = 0; i < COUNT_OF(typed); i++) {
        cr_expect(releases(typed[i], "gpu"), "\"%s\"", typed[i]);
    }
    cr_expect_not(releases("gpu-2,a-gpu,gp", "gpu"));
}
