# The programs here have the library inside them, and it looks for its plugins beside itself.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
file(CREATE_LINK ../lib/ecotone "${PROJECT_BINARY_DIR}/tests/ecotone" SYMBOLIC)

add_subdirectory(unit)
add_subdirectory(cli)
add_subdirectory(browser)
add_subdirectory(bench)
if(ECOTONE_FUZZ)
  add_subdirectory(fuzz)
endif()
