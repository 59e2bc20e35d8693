# libFuzzer targets. run.sh builds and runs one.
function(add_fuzzer name source)
  add_executable(fuzz_${name} ${source})
  target_compile_definitions(fuzz_${name} PRIVATE ${ARGN})
  target_link_libraries(fuzz_${name} PRIVATE ecotone_internals)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzz_${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
endfunction()

set(paths PLUGINS="${ECOTONE_PLUGIN_DIRECTORY}" GROUND="${CMAKE_CURRENT_SOURCE_DIR}/ground")
add_fuzzer(yaml definitions.c ${paths} INPUT="data/input.yaml")
add_fuzzer(lua definitions.c ${paths} INPUT="scripts/input.lua")
add_dependencies(fuzz_yaml plugins)
add_dependencies(fuzz_lua plugins)

add_fuzzer(heightmap heightmap.c)
ecotone_borrow(fuzz_heightmap heightmap survey.c read_ascii.c read_binary.c read_png.c)
