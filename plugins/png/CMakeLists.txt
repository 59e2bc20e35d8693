pkg_check_modules(PNG REQUIRED IMPORTED_TARGET GLOBAL libpng)
pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET GLOBAL libdeflate)
# Only stb's header is used: the hooks need its code compiled here.
find_path(STB_INCLUDE_DIRECTORY stb_image_write.h PATH_SUFFIXES stb REQUIRED)
add_library(stb_headers INTERFACE)
target_include_directories(stb_headers SYSTEM INTERFACE "${STB_INCLUDE_DIRECTORY}")
target_link_libraries(plugin_png PRIVATE PkgConfig::PNG PkgConfig::DEFLATE stb_headers)
