# Each bench_AREA.c adds itself to the program: see bench.h. It stands one folder below the build's
# top, as the library does, so that it finds the shipped plugins and content.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(ecotone-bench ${sources})
target_compile_options(ecotone-bench PRIVATE ${ECOTONE_WARNINGS})
target_link_libraries(ecotone-bench PRIVATE ecotone_internals)
set_target_properties(ecotone-bench PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
target_link_libraries(ecotone-bench PRIVATE ecotone_common)
target_compile_definitions(ecotone-bench PRIVATE ECOTONE_COMMAND="$<TARGET_FILE:ecotone_command>")
add_dependencies(ecotone-bench ecotone_command)
