cmake_minimum_required(VERSION 3.25)
project(game LANGUAGES CXX)

set(JOUNCE_URL "" CACHE STRING "The git URL of Jounce")
set(JOUNCE_TAG main CACHE STRING "The tag or commit to use")
include(FetchContent)
FetchContent_Declare(jounce GIT_REPOSITORY ${JOUNCE_URL} GIT_TAG ${JOUNCE_TAG})
FetchContent_MakeAvailable(jounce)

add_executable(game ../main.cpp)
target_link_libraries(game PRIVATE jounce::jounce)
install(TARGETS game)
