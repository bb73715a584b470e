# Each test_NAME.py is the test e2e.NAME, and starts a control plane of its own.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

file(GLOB e2e_files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS e2e_files)
    get_filename_component(name "${file}" NAME_WE)
    string(REGEX REPLACE "^test_" "e2e." name "${name}")
    add_test(NAME "${name}" COMMAND Python3::Interpreter -B "${file}")
    set_tests_properties("${name}" PROPERTIES
        LABELS e2e
        TIMEOUT 600
        ENVIRONMENT "NODE_WARDEN=${NODE_WARDEN_BINARY}")
endforeach()

# This test is long but idle, so it starts first and the others run beside it.
set_tests_properties(e2e.silence PROPERTIES COST 1000)

# A thousand requests at once need the API server to have the CPU.
set_tests_properties(e2e.admission_burst PROPERTIES RUN_SERIAL ON)

# The release objects with a shared C library, so that libfaketime can step their wall clock.
add_executable(node-warden-dynamic ${PROJECT_SOURCE_DIR}/cmd/main.c)
target_link_libraries(node-warden-dynamic PRIVATE warden_cmd)
set_target_properties(node-warden-dynamic PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test
    EXPORT_COMPILE_COMMANDS OFF)
