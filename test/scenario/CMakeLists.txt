# Each fixtures/scenarios/NAME.scenario is the test scenario.NAME.
file(GLOB sources CONFIGURE_DEPENDS *.c)
warden_add_test_program(test_scenario asan ${sources})

file(GLOB files CONFIGURE_DEPENDS ${FIXTURES_DIR}/scenarios/*.scenario)
foreach(file IN LISTS files)
    cmake_path(GET file STEM name)
    add_test(NAME scenario.${name} COMMAND test_scenario ${file})
    set_tests_properties(scenario.${name} PROPERTIES TIMEOUT 60)
endforeach()

add_custom_target(rewrite-scenarios COMMAND test_scenario --rewrite ${files} VERBATIM)
