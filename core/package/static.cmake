# libecotone_static: the core and the shipped plugins in one archive, made of the objects that the
# shared ones are. Only the file that finds plugins differs.

# Adds to `objects` and `libraries` what a target links to: our own code, and the system's by name.
function(ecotone_gather_links target)
  get_target_property(links ${target} LINK_LIBRARIES)
  foreach(link ${links})
    if(link MATCHES "^PkgConfig::(.+)")
      list(APPEND libraries ${${CMAKE_MATCH_1}_LIBRARIES})
    elseif(link MATCHES "^::@|^ecotone(_headers)?$")
      continue()
    elseif(link MATCHES "^ecotone_")
      list(APPEND objects $<TARGET_OBJECTS:${link}>)
      ecotone_gather_links(${link})
    elseif(link MATCHES "^[^:]+::(.+)")
      list(APPEND libraries ${CMAKE_MATCH_1})
    elseif(EXISTS "${link}")
      get_filename_component(name "${link}" NAME_WE)
      string(REGEX REPLACE "^lib" "" name ${name})
      list(APPEND libraries ${name})
    else()
      list(APPEND libraries ${link})
    endif()
  endforeach()
  set(objects ${objects} PARENT_SCOPE)
  set(libraries ${libraries} PARENT_SCOPE)
endfunction()

get_target_property(objects ecotone SOURCES)
list(FILTER objects EXCLUDE REGEX ecotone_dlopen)
set(libraries ${LUA_LIBRARIES} ${YAML_LIBRARIES} ${XXHASH_LIBRARIES} ${JANSSON_LIBRARIES})
set(names "")
get_target_property(plugins plugins MANUALLY_ADDED_DEPENDENCIES)
list(SORT plugins)
foreach(plugin ${plugins})
  # One object with one global name, so that no plugin's functions clash with another's or a game's.
  set(object "${CMAKE_CURRENT_BINARY_DIR}/${plugin}.o")
  add_custom_command(
    OUTPUT "${object}" DEPENDS ${plugin} $<TARGET_OBJECTS:${plugin}> COMMAND_EXPAND_LISTS VERBATIM
    COMMAND "${CMAKE_LINKER}" -r -o "${object}" "$<TARGET_OBJECTS:${plugin}>"
    COMMAND "${CMAKE_OBJCOPY}" --redefine-sym ecotone_plugin=eco_${plugin}
            --keep-global-symbol eco_${plugin} "${object}")
  list(APPEND objects "${object}")
  ecotone_gather_links(${plugin})
  string(REGEX REPLACE "^plugin_(.+)" " X(\\1)" name ${plugin})
  string(APPEND names "${name}")
endforeach()
list(REMOVE_DUPLICATES objects)
list(REMOVE_DUPLICATES libraries)
file(CONFIGURE OUTPUT shipped_plugins.h CONTENT "#define ECO_SHIPPED_PLUGINS(X)${names}\n")

add_library(ecotone_static STATIC linked.c ${objects})
target_compile_options(ecotone_static PRIVATE ${ECOTONE_WARNINGS})
target_include_directories(ecotone_static PRIVATE "${CMAKE_CURRENT_BINARY_DIR}"
                           $<TARGET_PROPERTY:ecotone_private,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(ecotone_static PUBLIC ecotone_headers ${libraries} -pthread)
set_target_properties(ecotone_static PROPERTIES EXPORT_NAME static
                      ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
