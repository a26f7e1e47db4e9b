# A game that takes the compiled worlds from the folder JOUNCE_FOLDER, or else from a package.
cmake_minimum_required(VERSION 3.25)
project(game LANGUAGES CXX)

if(JOUNCE_FOLDER)
  add_subdirectory(${JOUNCE_FOLDER} jounce)
else()
  find_package(jounce 1.1.0 CONFIG REQUIRED)
  find_package(jounce 1.1 CONFIG REQUIRED)
endif()

add_executable(game ../../1.0.0/package/main.cpp)
target_link_libraries(game PRIVATE jounce::compiled)

get_target_property(libraries jounce::compiled INTERFACE_LINK_LIBRARIES)
if(NOT libraries MATCHES "deterministic")
  message(FATAL_ERROR "jounce::compiled no longer brings jounce::deterministic: ${libraries}")
endif()
