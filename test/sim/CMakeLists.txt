# Many seeds as released, and fewer others under the sanitizers.
file(GLOB sources CONFIGURE_DEPENDS *.c)
file(GLOB fake_objects CONFIGURE_DEPENDS ../support/fake_objects*.c)
list(APPEND sources ${fake_objects} ../support/cluster_driver.c ../support/fake_lease.c
    ../support/node_edit.c)

foreach(suffix "" _asan)
    add_executable(test_sim${suffix} ${sources})
    target_link_libraries(test_sim${suffix} PRIVATE warden_cmd${suffix})
    set_target_properties(test_sim${suffix} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
endforeach()

function(warden_add_sim name program)
    add_test(NAME ${name} COMMAND ${program} ${ARGN})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300
        ENVIRONMENT "ASAN_OPTIONS=abort_on_error=1;UBSAN_OPTIONS=abort_on_error=1")
endfunction()

warden_add_sim(sim test_sim --seed 1 --count 1000)
warden_add_sim(sim.sanitized test_sim_asan --seed 100001 --count 80)
warden_add_sim(sim.repairs test_sim --suite repairs --seed 1 --count 700)
warden_add_sim(sim.repairs.sanitized test_sim_asan --suite repairs --seed 100001 --count 50)
warden_add_sim(sim.kills test_sim --suite kills)
warden_add_sim(sim.history test_sim --suite history --seed 1 --count 300)
warden_add_sim(sim.history.sanitized test_sim_asan --suite history --seed 100001 --count 30)
warden_add_sim(sim.wrong-detector test_sim --suite wrong-detector --seed 1 --count 200)
warden_add_sim(sim.maintenance test_sim --suite maintenance --seed 1 --count 300)
warden_add_sim(sim.handover test_sim --suite handover --seed 1 --count 2000)
