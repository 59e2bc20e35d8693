pkg_check_modules(PNG REQUIRED IMPORTED_TARGET GLOBAL libpng)
target_link_libraries(plugin_heightmap PRIVATE PkgConfig::PNG)
