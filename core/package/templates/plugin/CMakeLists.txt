cmake_minimum_required(VERSION 3.18)
project(terraces LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# If it is not found, set CMAKE_PREFIX_PATH to where Ecotone is installed, or to its build folder.
find_package(ecotone 0.1 REQUIRED)

# The target brings -ffp-contract=off, so that the stage gives the same bits everywhere.
add_library(terraces MODULE terraces.c)
target_link_libraries(terraces PRIVATE ecotone::ecotone)
set_target_properties(terraces PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden)
