# Each NAME.c is the program build/test/bench_NAME, as released. They are built but never run by
# ctest, since a timed test fails on a busy machine. `make bench` runs them.
add_custom_target(benchmarks)
file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(bench_${name} ${source})
    add_dependencies(benchmarks bench_${name})
    target_link_libraries(bench_${name} PRIVATE warden_cmd)
    target_compile_definitions(bench_${name} PRIVATE FIXTURES_DIR="${FIXTURES_DIR}")
    set_target_properties(bench_${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
endforeach()
target_sources(bench_replay PRIVATE ../support/cluster_driver.c)
