# `make generate` writes all that follows from the kinds and their field tables. The tables are
# compiled again for it, this time with their descriptions.
file(GLOB sources CONFIGURE_DEPENDS *.c ${PROJECT_SOURCE_DIR}/adapters/codec/schema/*.c)
add_executable(generate EXCLUDE_FROM_ALL ${sources})
target_compile_definitions(generate PRIVATE SCHEMA_DOCS=1)
target_link_libraries(generate PRIVATE warden_adapters)
set_target_properties(generate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(BUILD_TESTING)
    set_target_properties(generate PROPERTIES EXCLUDE_FROM_ALL OFF)
    add_test(NAME generated WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} COMMAND sh -c [[
        rm -rf tree && mkdir tree && cd tree && cp -R "$1/deploy" "$1/docs" . &&
            chmod -R u+w . && rm deploy/crds/* && "$0" &&
            diff -ru -x __pycache__ "$1/deploy" deploy && diff -ru "$1/docs" docs ||
            { echo "Run make generate."; exit 1; }]] $<TARGET_FILE:generate> ${PROJECT_SOURCE_DIR})
endif()
