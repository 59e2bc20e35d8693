# Installation and packages. No absolute path is built into anything, so the result can be moved.
include(CMakePackageConfigHelpers)

if(IS_ABSOLUTE "${CMAKE_INSTALL_LIBDIR}" OR CMAKE_INSTALL_LIBDIR MATCHES "/.+/.")
  message(FATAL_ERROR "CMAKE_INSTALL_LIBDIR must be one or two folders below the prefix, such as "
                      "lib64 or lib/x86_64-linux-gnu, for the library to find share/ecotone")
endif()

include(static.cmake)

# The manual's example.
add_executable(walk walk.c)
target_compile_options(walk PRIVATE ${ECOTONE_WARNINGS})
target_link_libraries(walk PRIVATE ecotone)

# ---- The command, the library and the plugins ----

set_target_properties(ecotone_command PROPERTIES INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
set_target_properties(ecotone_headers PROPERTIES EXPORT_NAME headers)
install(TARGETS ecotone_command DESTINATION bin)
set_target_properties(ecotone_simplify PROPERTIES EXPORT_NAME simplify INSTALL_RPATH "$ORIGIN")
install(TARGETS ecotone ecotone_simplify ecotone_static ecotone_headers EXPORT ecotone)
install(DIRECTORY ../include/ecotone TYPE INCLUDE)
# A world's fingerprint hashes its plugins, so installing must not rewrite them.
set_target_properties(${plugins} PROPERTIES INSTALL_RPATH "$ORIGIN/.." BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS ${plugins} DESTINATION "${CMAKE_INSTALL_LIBDIR}/ecotone")

set_target_properties(ecotone_viewer PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS ecotone_viewer DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(DIRECTORY ../viewer/page/ DESTINATION share/ecotone/viewer)

# ---- Content and the manual ----

install(DIRECTORY "${PROJECT_SOURCE_DIR}/data" templates DESTINATION share/ecotone)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/scripts" DESTINATION share/ecotone
        PATTERN "*.sh" EXCLUDE PATTERN "*.py" EXCLUDE)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" TYPE DOC)
install(FILES "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/CHANGELOG.md"
              "${PROJECT_SOURCE_DIR}/LICENSE" TYPE DOC)

# Installs what `ecotone list OPTION` prints. It is run then, so that it is never out of date.
function(ecotone_install_listing option folder name)
  install(CODE "
    string(RANDOM LENGTH 12 tag)
    set(listing \"${CMAKE_CURRENT_BINARY_DIR}/listing-\${tag}\")
    execute_process(COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} \"$<TARGET_FILE:ecotone_command>\"
                    list ${option} OUTPUT_FILE \"\${listing}\" RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
      message(FATAL_ERROR \"ecotone list ${option} failed: \${status}\")
    endif()
    file(INSTALL DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${folder}\" TYPE FILE RENAME ${name}
         FILES \"\${listing}\")
    file(REMOVE \"\${listing}\")")
endfunction()
ecotone_install_listing(--schema share/ecotone ecotone.schema.json)
ecotone_install_listing(--luals share/ecotone ecotone.d.lua)
ecotone_install_listing(--man share/man/man1 ecotone.1)
ecotone_install_listing(--completion share/bash-completion/completions ecotone)

file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/templates"
     "${PROJECT_BINARY_DIR}/share/ecotone/templates" SYMBOLIC)
# So that the compiler's warnings and clang-tidy cover the template.
add_library(ecotone_template OBJECT templates/plugin/terraces.c)
target_compile_options(ecotone_template PRIVATE ${ECOTONE_WARNINGS})
target_link_libraries(ecotone_template PRIVATE ecotone_headers)

# ---- find_package(ecotone), of an installed or a built one, and pkg-config ----

set(built "${PROJECT_BINARY_DIR}/lib/cmake/ecotone")
set(installed "${CMAKE_INSTALL_LIBDIR}/cmake/ecotone")
export(EXPORT ecotone NAMESPACE ecotone:: FILE "${built}/ecotoneConfig.cmake")
write_basic_package_version_file("${built}/ecotoneConfigVersion.cmake"
                                 COMPATIBILITY SameMinorVersion)
install(EXPORT ecotone NAMESPACE ecotone:: FILE ecotoneConfig.cmake DESTINATION "${installed}")
install(FILES "${built}/ecotoneConfigVersion.cmake" DESTINATION "${installed}")

file(RELATIVE_PATH pc_to_prefix "/prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig" /prefix)
string(REGEX REPLACE "/$" "" pc_to_prefix "${pc_to_prefix}")
get_target_property(pc_flags ecotone_headers INTERFACE_COMPILE_OPTIONS)
list(JOIN pc_flags " " pc_flags)

function(ecotone_install_pc pc_name)
  list(TRANSFORM ARGN PREPEND -l REGEX "^[^-/]" OUTPUT_VARIABLE pc_libraries)
  list(JOIN pc_libraries " " pc_libraries)
  configure_file(ecotone.pc.in ${pc_name}.pc @ONLY)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${pc_name}.pc"
          DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()
ecotone_install_pc(ecotone ecotone m)
ecotone_install_pc(ecotone-static ecotone_static ${libraries} m -pthread)

# ---- cpack ----

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_VENDOR "The Ecotone authors")
set(CPACK_PACKAGE_CONTACT "The Ecotone authors")
set(CPACK_PACKAGE_FILE_NAME "ecotone-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Turns a seed and a folder of YAML and Lua into terrain, climate, rivers,
biomes and trees. It holds the command, the C library and its headers.")
set(CPACK_DEBIAN_PACKAGE_DEPENDS libjs-leaflet)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
