pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Files in support/ are shared by the tests.
file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC support)
target_link_libraries(test_support PUBLIC ecotone_internals PkgConfig::CMOCKA)

# Each test_NAME.c is a program. They stand one folder below the build's top, as the library does,
# so that they find the shipped plugins and content.
file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  add_test(NAME ${name} COMMAND ${name})
endforeach()

target_link_libraries(test_png PRIVATE ecotone_common z)
ecotone_borrow(test_survey heightmap survey.c read_ascii.c read_binary.c read_png.c)

# Plugins for the test of loading them.
function(add_fixture_plugin name symbol abi)
  add_library(fixture_${name} MODULE fixtures/plugin.c)
  target_compile_definitions(fixture_${name} PRIVATE EDITION="${name}" SYMBOL=${symbol} ABI=${abi})
  target_link_libraries(fixture_${name} PRIVATE ecotone_headers)
  set_target_properties(fixture_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  add_dependencies(test_registry_plugins fixture_${name})
endfunction()
add_fixture_plugin(first ecotone_plugin ECO_ABI_VERSION)
add_fixture_plugin(second ecotone_plugin ECO_ABI_VERSION)
add_fixture_plugin(future ecotone_plugin 999)
add_fixture_plugin(foreign other_symbol ECO_ABI_VERSION)
# Like much C++, this one can never be unloaded.
target_link_options(fixture_first PRIVATE -Wl,-z,nodelete)
target_compile_definitions(test_registry_plugins PRIVATE FIXTURES="${CMAKE_CURRENT_BINARY_DIR}")

add_library(fixture_edition MODULE fixtures/edition.c)
target_link_libraries(fixture_edition PRIVATE ecotone_headers)
set_target_properties(fixture_edition PROPERTIES PREFIX "" OUTPUT_NAME edition
                      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(test_threads_reload fixture_edition)
target_compile_definitions(test_threads_reload PRIVATE FIXTURES="${CMAKE_CURRENT_BINARY_DIR}")
target_link_options(test_threads_reload PRIVATE LINKER:--wrap=eco_library_file)

# What is linked first is used, so the static library takes the place of ecotone_internals, and this
# arena that of the library's.
set_property(TARGET test_static test_starvation PROPERTY LINK_LIBRARIES
             $<TARGET_FILE:test_support> ecotone_static test_support)
target_sources(test_starvation PRIVATE "${PROJECT_SOURCE_DIR}/core/base/arena.c")
target_compile_definitions(test_starvation PRIVATE ECO_ARENA_SHARES_BLOCKS=false
                           GRADIENTS="${PROJECT_SOURCE_DIR}/data/gradients/map.yaml")
target_sources(test_static PRIVATE fixtures/edition.c)
target_compile_definitions(test_static PRIVATE ECO_PLUGIN_SYMBOL=game_plugin)

foreach(level sse2 avx2)
  add_test(NAME test_mesh_bits_${level} COMMAND test_mesh_bits)
  set_tests_properties(test_mesh_bits_${level} PROPERTIES ENVIRONMENT ECOTONE_SIMD=${level})
endforeach()

set_tests_properties(test_endless PROPERTIES COST 900 LABELS long)
