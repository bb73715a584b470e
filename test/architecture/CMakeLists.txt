find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

set(archives)
foreach(archive pcre2 jansson yaml curl civetweb mbedtls mbedx509 mbedcrypto)
    string(REGEX REPLACE "^mbed.*" mbedtls library ${archive})
    list(APPEND archives --library ${library} $<TARGET_FILE:${archive}>)
endforeach()

add_test(NAME architecture COMMAND_EXPAND_LISTS
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check.py
        --root ${PROJECT_SOURCE_DIR} ${archives} $<TARGET_OBJECTS:warden_core>
        $<TARGET_OBJECTS:warden_adapters> $<TARGET_OBJECTS:warden_cmd>)

add_test(NAME architecture.planted
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_planted.py)
set_tests_properties(architecture.planted PROPERTIES
    ENVIRONMENT "CC=${CMAKE_C_COMPILER};JANSSON_ARCHIVE=${jansson_ARCHIVE}")
