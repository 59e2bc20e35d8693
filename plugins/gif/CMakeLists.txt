pkg_check_modules(CGIF REQUIRED IMPORTED_TARGET GLOBAL cgif)
target_link_libraries(plugin_gif PRIVATE ecotone_common PkgConfig::CGIF)
