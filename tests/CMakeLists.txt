add_subdirectory(unit)
add_subdirectory(cli)
add_subdirectory(bench)
