# How our own code is compiled: the options for all of it, then one target for each flavour.

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug" FORCE)
endif()

# CMake's own flags would define NDEBUG, and our invariants are asserted in every build.
set(CMAKE_C_FLAGS_RELEASE "")
set(CMAKE_C_FLAGS_MINSIZEREL "")
set(CMAKE_C_FLAGS_RELWITHDEBINFO -g)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# With these settings, several checkouts share one cache.
find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_C_COMPILER_LAUNCHER)
    set(CMAKE_C_COMPILER_LAUNCHER
        env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
endif()

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE)
add_compile_options(
    -Wall -Wextra -Wconversion -Werror
    -Wshadow -Wformat=2 -Wundef -Wvla -Walloca -Wwrite-strings -Wpointer-arith -Wdate-time
    -Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition -Wimplicit-fallthrough
    "$<$<C_COMPILER_ID:GNU>:-Wduplicated-cond;-Wtrampolines>"
    -fPIE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)

# Built for size, since the mapped program is a third of the operator's memory.
# Nothing unwinds through our code, and a debugger has the tables that come with -g.
add_library(flavour_release INTERFACE)
target_compile_options(flavour_release INTERFACE
    $<IF:$<CONFIG:Debug>,-Og,-Os> -ffunction-sections -fdata-sections
    -fno-asynchronous-unwind-tables
    -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fstack-protector-strong -fstack-clash-protection)
target_link_options(flavour_release INTERFACE
    LINKER:--gc-sections LINKER:-z,relro,-z,now,-z,noexecstack)

# 100 KB smaller, where binutils (2.38) and glibc (2.36) can do it.
include(CheckSourceRuns)
set(CMAKE_REQUIRED_FLAGS -fPIE)
set(CMAKE_REQUIRED_LINK_OPTIONS -static-pie LINKER:--fatal-warnings,-z,pack-relative-relocs)
check_source_runs(C "int x; int *volatile p = &x; int main(void) { return p != &x; }" HAVE_RELR)
unset(CMAKE_REQUIRED_FLAGS)
unset(CMAKE_REQUIRED_LINK_OPTIONS)
if(HAVE_RELR)
    target_link_options(flavour_release INTERFACE LINKER:-z,pack-relative-relocs)
endif()

function(warden_add_sanitizer_flavour name sanitizers)
    add_library(${name} INTERFACE)
    target_compile_options(${name} INTERFACE
        -Og -g -fno-omit-frame-pointer -fsanitize=${sanitizers} -fno-sanitize-recover=all)
    target_link_options(${name} INTERFACE -fsanitize=${sanitizers})
endfunction()

warden_add_sanitizer_flavour(flavour_asan address,undefined,float-cast-overflow)
warden_add_sanitizer_flavour(flavour_tsan thread)
