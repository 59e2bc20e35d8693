cmake_minimum_required(VERSION 3.18)
project(ecotone VERSION 0.1.0 LANGUAGES C DESCRIPTION "A procedural world generator")
include(GNUInstallDirs)

option(ECOTONE_WERROR "Treat warnings in the source as errors" OFF)
option(ECOTONE_TESTS "Build the tests and the benchmark" ON)
option(ECOTONE_FUZZ "Build the libFuzzer targets, with clang" OFF)
set(ECOTONE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree is laid out as an installed one, since the library finds the shipped plugins and
# content relative to itself.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(ECOTONE_PLUGIN_DIRECTORY "${PROJECT_BINARY_DIR}/lib/ecotone")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/ecotone")
foreach(folder data scripts)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${PROJECT_BINARY_DIR}/share/ecotone/${folder}"
       SYMBOLIC)
endforeach()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_compile_definitions(_GNU_SOURCE)
if(ECOTONE_SANITIZE)
  add_compile_options(-fsanitize=${ECOTONE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${ECOTONE_SANITIZE})
endif()
if(ECOTONE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# Descriptor tables leave their later fields out by design.
set(ECOTONE_WARNINGS -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
    -Wmissing-prototypes -Wformat=2 -Wvla -Wno-missing-field-initializers
    $<$<BOOL:${ECOTONE_WERROR}>:-Werror>)

add_subdirectory(core)
add_subdirectory(plugins)
add_subdirectory(core/package)
if(ECOTONE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
