find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

add_test(NAME replay COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_replay.py)
set_property(TEST replay PROPERTY ENVIRONMENT NODE_WARDEN=${NODE_WARDEN_BINARY})
