pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
target_link_libraries(plugin_glb PRIVATE PkgConfig::JANSSON ecotone_simplify)
