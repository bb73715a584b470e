# Shows that a fault which only a sanitizer can see makes a Criterion program fail.

warden_add_test_program(faults_asan asan faults.c)
warden_add_test_program(faults_tsan tsan faults.c)

function(warden_expect_fault fault program report)
    add_test(NAME sanitizers.${fault}
        COMMAND sh -c "\"$0\" --filter fault/${fault} 2>&1; echo exit $?" $<TARGET_FILE:${program}>)
    set_tests_properties(sanitizers.${fault} PROPERTIES
        PASS_REGULAR_EXPRESSION "${report}.*exit 1\n")
endfunction()

warden_expect_fault(leak faults_asan "LeakSanitizer: detected memory leaks")
warden_expect_fault(overflow faults_asan "runtime error: signed integer overflow")
warden_expect_fault(race faults_tsan "ThreadSanitizer: data race")
