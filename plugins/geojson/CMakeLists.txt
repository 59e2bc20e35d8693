pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
target_link_libraries(plugin_geojson PRIVATE PkgConfig::JANSSON)
