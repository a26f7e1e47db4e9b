cmake_minimum_required(VERSION 3.25)
project(game LANGUAGES CXX)

set(JOUNCE_FOLDER ../../.. CACHE PATH "A copy of Jounce")
add_subdirectory(${JOUNCE_FOLDER} jounce)

add_executable(game ../main.cpp)
target_link_libraries(game PRIVATE jounce::jounce)
install(TARGETS game)
