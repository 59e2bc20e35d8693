pkg_check_modules(LUA REQUIRED IMPORTED_TARGET lua5.4)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

# The public headers, and the flags that give the same bits everywhere. The last two change no
# result: they let loops with square roots and comparisons be vectorised.
add_library(ecotone_headers INTERFACE)
target_include_directories(ecotone_headers INTERFACE
                           "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
                           "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(ecotone_headers INTERFACE c_std_11)
target_compile_options(ecotone_headers INTERFACE -ffp-contract=off -fno-math-errno
                       -fno-trapping-math)
target_link_libraries(ecotone_headers INTERFACE m)

add_library(ecotone_private INTERFACE)
target_include_directories(ecotone_private INTERFACE .)
target_link_libraries(ecotone_private INTERFACE ecotone_headers PkgConfig::LUA PkgConfig::YAML
                      PkgConfig::XXHASH PkgConfig::JANSSON Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB sources CONFIGURE_DEPENDS base/*.c noise/*.c mesh/*.c hydrology/*.c script/*.c
     registry/*.c engine/*.c)
list(FILTER sources EXCLUDE REGEX "/(mesh/terrain_simplify|registry/plugins)\\.c$")
set(objects "")

function(ecotone_add_objects name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;FLAGS")
  add_library(${name} OBJECT ${arg_SOURCES})
  target_compile_options(${name} PRIVATE ${ECOTONE_WARNINGS} -fno-semantic-interposition
                         ${arg_FLAGS})
  target_link_libraries(${name} PRIVATE ecotone_private)
  set(objects ${objects} $<TARGET_OBJECTS:${name}> PARENT_SCOPE)
endfunction()

ecotone_add_objects(ecotone_baseline SOURCES ${sources})
# Apart, since the static library leaves it out.
ecotone_add_objects(ecotone_dlopen SOURCES registry/plugins.c)
# See base/levels.h.
list(FILTER sources INCLUDE REGEX "_simd\\.c$")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  ecotone_add_objects(ecotone_avx2 SOURCES ${sources} FLAGS -mavx2 -mbmi -mbmi2)
  ecotone_add_objects(ecotone_avx512 SOURCES ${sources}
                      FLAGS -mavx512f -mavx512dq -mavx512bw -mavx512vl -mbmi -mbmi2)
endif()

add_library(ecotone SHARED ${objects})
target_link_libraries(ecotone PUBLIC ecotone_headers PRIVATE ecotone_private)
set_target_properties(ecotone PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

# A library of its own, so that only those who simplify load meshoptimizer and the C++ runtime.
find_package(meshoptimizer CONFIG REQUIRED)
add_library(ecotone_simplify SHARED mesh/terrain_simplify.c)
target_compile_options(ecotone_simplify PRIVATE ${ECOTONE_WARNINGS})
target_link_libraries(ecotone_simplify PUBLIC ecotone PRIVATE meshoptimizer::meshoptimizer)
set_target_properties(ecotone_simplify PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

# The code of libecotone with its private functions in reach, for unit tests.
add_library(ecotone_internals STATIC EXCLUDE_FROM_ALL ${objects})
target_link_libraries(ecotone_internals PUBLIC ecotone_private)

# What the command and the viewer share.
file(GLOB json_sources CONFIGURE_DEPENDS json/*.c)
add_library(ecotone_json STATIC ${json_sources})
target_compile_options(ecotone_json PRIVATE ${ECOTONE_WARNINGS})
target_link_libraries(ecotone_json PUBLIC ecotone PkgConfig::JANSSON)

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(ecotone_command ${command_sources})
target_compile_options(ecotone_command PRIVATE ${ECOTONE_WARNINGS})
target_link_libraries(ecotone_command PRIVATE ecotone_json)
set_target_properties(ecotone_command PROPERTIES OUTPUT_NAME ecotone)
add_subdirectory(viewer)
