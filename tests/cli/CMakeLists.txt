# The system's Python comes first, since it is the one that has the packaged NumPy and Pillow.
find_program(ECOTONE_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python with NumPy and Pillow")

# Each test_NAME.py is the test cli_NAME.
file(GLOB tests CONFIGURE_DEPENDS test_*.py)
foreach(source ${tests})
  get_filename_component(module "${source}" NAME_WE)
  string(REGEX REPLACE "^test_" "cli_" name ${module})
  add_test(NAME ${name} COMMAND "${ECOTONE_PYTHON}" -B -m unittest -v ${module}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "ECOTONE_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
# These start first, so that none runs alone at the end.
set_tests_properties(cli_promises cli_worlds cli_country cli_life cli_island cli_glb cli_verify
                     cli_package cli_docs PROPERTIES COST 1000 LABELS long)
# CI has no time to run `long` tests under sanitizers, so these are left out too. Keep the label off
# the tests that mostly give the command bad input.
set_tests_properties(cli_biomes cli_cells cli_editors cli_erosion cli_explain cli_fields cli_frontier
                     cli_maps cli_scatter cli_stats PROPERTIES LABELS long)

# Lets the tests sample a world at positions of their own choosing.
add_executable(probe probe.c)
target_link_libraries(probe PRIVATE ecotone)
add_executable(exporter exporter.c)
target_link_libraries(exporter PRIVATE ecotone)
add_executable(exporter_static exporter.c)
target_link_libraries(exporter_static PRIVATE ecotone_static)
set_target_properties(probe exporter exporter_static PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
