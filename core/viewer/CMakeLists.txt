# See viewer.h. The page is served as it is written; Leaflet is read from where the system has it.
pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.74)
pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET libarchive)
find_path(ECOTONE_LEAFLET_DIRECTORY leaflet.js REQUIRED NO_CMAKE_FIND_ROOT_PATH
          PATHS /usr/share/javascript/leaflet /usr/lib/node_modules/leaflet/dist
          DOC "The folder of leaflet.js and leaflet.css")

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(ecotone_viewer MODULE ${sources})
target_compile_options(ecotone_viewer PRIVATE ${ECOTONE_WARNINGS})
target_link_libraries(ecotone_viewer PRIVATE ecotone_json PkgConfig::MICROHTTPD PkgConfig::ARCHIVE
                      Threads::Threads)
add_dependencies(ecotone_command ecotone_viewer)

file(GLOB page RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/page" CONFIGURE_DEPENDS page/*.html page/*.css
     page/*.js page/*.svg)
list(JOIN page "\",\"" page)
set_property(SOURCE page.c PROPERTY COMPILE_DEFINITIONS ECO_PAGE_FILES="${page}"
             ECO_LEAFLET_FOLDER="${ECOTONE_LEAFLET_DIRECTORY}")
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/page" "${PROJECT_BINARY_DIR}/share/ecotone/viewer"
     SYMBOLIC)
