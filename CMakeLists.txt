cmake_minimum_required(VERSION 3.25)
project(jounce VERSION 0.1.0 LANGUAGES CXX)

add_library(jounce INTERFACE)
add_library(jounce::jounce ALIAS jounce)
target_include_directories(jounce INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(jounce INTERFACE cxx_std_20)
