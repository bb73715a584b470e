# One libFuzzer program, build/test/fuzz_parsers, holds every target. The project is built with gcc, which
# has no libFuzzer, so the few commands for clang are written out here.
find_program(FUZZ_COMPILER NAMES clang-14 clang)
file(GLOB targets CONFIGURE_DEPENDS *.c)

# Never built. It tells clang-tidy how to read these files.
add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${targets})
target_link_libraries(fuzz_sources PRIVATE warden_cmd)

if(NOT FUZZ_COMPILER)
    message(FATAL_ERROR "clang is missing. deploy/toolchain/packages.sh test installs it, "
        "and -DBUILD_TESTING=OFF does without.")
endif()

# Only code that reads outside input is compiled again. The rest is linked as released.
set(parsers ${WARDEN_CORE_SOURCES} ${WARDEN_ADAPTERS_SOURCES} ${WARDEN_CMD_SOURCES})
list(FILTER parsers INCLUDE REGEX
    "/(core/.*|adapters/(codec|record|tls)/.*|adapters/http/.*_(webhooks?|cache)|escape|cmd/replay/.*)\\.c$")

set(sanitizers address,undefined,float-cast-overflow)
set(objects)
foreach(source IN LISTS parsers targets ITEMS ${PROJECT_SOURCE_DIR}/test/support/json_patch.c)
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
    string(REPLACE "/" "-" object ${name}.o)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${object})
    # What the targets themselves do is no coverage to look for.
    set(coverage ",fuzzer-no-link")
    if(name MATCHES "^test/")
        set(coverage "")
    endif()
    add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d
        COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${FUZZ_COMPILER} -std=gnu11 -D_GNU_SOURCE -O1 -w
            -gline-tables-only -fsanitize=${sanitizers}${coverage} -fno-sanitize-recover=all
            -I${PROJECT_SOURCE_DIR} -I${WARDEN_LIBRARIES_PREFIX}/include -MD -MF ${object}.d
            -c ${source} -o ${object}
        COMMENT "Building ${name} for libFuzzer" VERBATIM)
    list(APPEND objects ${object})
endforeach()

set(program ${PROJECT_BINARY_DIR}/test/fuzz_parsers)
set(archives warden_cmd warden_adapters warden_core
    tzdata jansson yaml pcre2 curl civetweb mbedtls mbedx509 mbedcrypto)
list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>")
add_custom_command(OUTPUT ${program} DEPENDS ${objects} warden_cmd warden_adapters warden_core
    COMMAND ${FUZZ_COMPILER} -fsanitize=${sanitizers},fuzzer -no-pie ${objects} ${archives}
        -o ${program}
    COMMENT "Linking fuzz_parsers" VERBATIM)
add_custom_target(fuzz_parsers_build ALL DEPENDS ${program})

# Adds fuzz.NAME, a seeded run of RUNS inputs, and for `make fuzz` long.NAME, which takes ten minutes
# and keeps its corpus. Both start from seeds/NAME/ and from the project's files that match the globs.
function(warden_add_fuzz_target name runs max_bytes)
    list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
    file(GLOB seeds CONFIGURE_DEPENDS seeds/${name}/* ${ARGN})
    list(JOIN seeds "," seeds)
    set(corpus ${CMAKE_CURRENT_BINARY_DIR}/corpus/${name})
    file(MAKE_DIRECTORY ${corpus})
    set(command ${program} --target=${name} -seed_inputs=${seeds} -max_len=${max_bytes}
        -artifact_prefix=${CMAKE_CURRENT_BINARY_DIR}/${name}- -timeout=120 -print_final_stats=1)
    add_test(NAME fuzz.${name} COMMAND ${command} -seed=1 -runs=${runs})
    add_test(NAME long.${name} CONFIGURATIONS fuzz COMMAND ${command} -max_total_time=600 ${corpus})
endfunction()

warden_add_fuzz_target(admission 1000 8192)
warden_add_fuzz_target(agent 1500 2048)
warden_add_fuzz_target(annotations 10000 512)
warden_add_fuzz_target(certificates 3000 4096)
warden_add_fuzz_target(kubeconfig 3000 4096)
warden_add_fuzz_target(manifest 600 4096 fixtures/preview/*.yaml deploy/samples/*.yaml)
warden_add_fuzz_target(protobuf 3000 16384 fixtures/wire/*.pb)
warden_add_fuzz_target(recording 150 73728
    fixtures/recordings/majority-outage.ndjson fixtures/recordings/policy-deleted.ndjson)
warden_add_fuzz_target(reply 1500 4096 fixtures/wire/conflict.* fixtures/wire/not-found.*
    fixtures/wire/patched.json fixtures/wire/no-such-kind.txt)
warden_add_fuzz_target(selectors 5000 1024)
warden_add_fuzz_target(stream 500 16384 fixtures/wire/*-page.* fixtures/wire/*-watch.*)
warden_add_fuzz_target(times 10000 128)
