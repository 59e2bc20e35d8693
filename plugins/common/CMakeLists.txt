# Not a plugin: what the shipped plugins share. Each takes only the files that it calls.
pkg_check_modules(PNG REQUIRED IMPORTED_TARGET GLOBAL libpng)
pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET GLOBAL libdeflate)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
# Only stb's header is used: the hooks need its code compiled here.
find_path(STB_INCLUDE_DIRECTORY stb_image_write.h PATH_SUFFIXES stb REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(ecotone_common STATIC ${sources})
target_compile_options(ecotone_common PRIVATE ${ECOTONE_WARNINGS})
target_include_directories(ecotone_common INTERFACE ..)
target_include_directories(ecotone_common SYSTEM PUBLIC "${STB_INCLUDE_DIRECTORY}")
target_link_libraries(ecotone_common PUBLIC ecotone_headers PkgConfig::PNG
                      PRIVATE PkgConfig::DEFLATE PkgConfig::JANSSON)
target_link_options(ecotone_common INTERFACE LINKER:--as-needed)
