include_directories(${CMAKE_CURRENT_SOURCE_DIR})

option(JOUNCE_UNITY "Compile neighbouring test files as one" ON)

include(cmake/catch.cmake)
include(cmake/worlds.cmake)

# Registers the test cases of a program. Sanitizers slow them about six times.
function(discover_tests target)
  set(selection "")
  if(CMAKE_BUILD_TYPE STREQUAL "Sanitize")
    set(selection TEST_SPEC "~[long]~[.]")
  endif()
  # Catch2 2 succeeds when a name matches no test.
  catch_discover_tests(${target} ${selection} ${ARGN}
    FAIL_REGULAR_EXPRESSION "No test cases matched")
endfunction()

# One program for every test that needs no engine. Most of a file's compile time goes on templates
# that its neighbours use too, so each folder is compiled as one, and some folders together.
set(joint_unit world)
set(trust_unit world)
set(suspension_unit lattice)
list(JOIN jounce_engines "|" any_engine)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(FILTER sources EXCLUDE REGEX "^engines/(${any_engine})_")
add_library(jounce_test_cases OBJECT)
target_link_libraries(jounce_test_cases PRIVATE jounce_program Catch2::Catch2)
set_target_properties(jounce_test_cases PROPERTIES UNITY_BUILD ${JOUNCE_UNITY} UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  set(libraries "")
  if(source MATCHES "glm")
    set(libraries glm)
  endif()
  jounce_can_build(possible tests/${source} ${libraries})
  if(possible)
    target_sources(jounce_test_cases PRIVATE ${source})
    string(REGEX MATCH "^[a-z0-9_]+" unit ${source})
    if(DEFINED ${unit}_unit)
      set(unit ${${unit}_unit})
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
  endif()
endforeach()
if(TARGET found::glm)
  target_link_libraries(jounce_test_cases PRIVATE found::glm)
endif()
add_world(jounce_shapes shapes)
add_world(jounce_specimens specimens)
add_executable(jounce_tests $<TARGET_OBJECTS:jounce_shapes> $<TARGET_OBJECTS:jounce_specimens>
  $<TARGET_OBJECTS:jounce_test_cases>)
jounce_link_worlds(jounce_tests)
target_link_libraries(jounce_tests PRIVATE jounce_catch_main)
discover_tests(jounce_tests PROPERTIES LABELS library)

# Any number of the gauntlet's scenes. Not built by default.
add_executable(jounce_gauntlet EXCLUDE_FROM_ALL stability/gauntlet.cpp $<TARGET_OBJECTS:jounce_specimens>)
target_link_libraries(jounce_gauntlet PRIVATE jounce_program)
jounce_link_worlds(jounce_gauntlet)

# One program an engine, each compiled as one.
add_custom_target(jounce_engine_tests)
foreach(engine IN LISTS jounce_engines)
  file(GLOB sources CONFIGURE_DEPENDS engines/${engine}_*.cpp)
  set(target jounce_tests_${engine})
  if(sources)
    jounce_add_program(${target} "the ${engine} tests" SOURCES ${sources} LIBRARIES ${engine})
  endif()
  if(NOT TARGET ${target})
    continue()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${JOUNCE_UNITY})
  jounce_link_worlds(${target} ${engine})
  target_link_libraries(${target} PRIVATE jounce_catch_main)
  add_dependencies(jounce_engine_tests ${target})
  discover_tests(${target} TEST_PREFIX ${engine}: PROPERTIES LABELS engines)
endforeach()

if(NOT MSVC)
  foreach(mistake IN ITEMS WITHOUT_read MISTYPED_cast WITHOUT_apply MISTYPED_contacts)
    add_test(NAME "the compiler explains a backend ${mistake}"
      COMMAND ${CMAKE_COMMAND} -Dmistake=${mistake} -Dcheckout=${PROJECT_SOURCE_DIR}
        -Dcompiler=${CMAKE_CXX_COMPILER} -P ${CMAKE_CURRENT_SOURCE_DIR}/backend/mistakes/explain.cmake)
    set_tests_properties("the compiler explains a backend ${mistake}" PROPERTIES LABELS compiler)
  endforeach()
endif()

include(cmake/docs.cmake)
include(cmake/headers.cmake)
include(cmake/release.cmake)

# Consumers outside the checkout. Some ways need a tool.
set(fetch_content_tool git)
set(pkg_config_tool pkg-config)
set(vcpkg_tool vcpkg)
foreach(way IN ITEMS find_package add_subdirectory fetch_content include_path pkg_config vcpkg)
  set(tool "")
  if(${way}_tool)
    find_program(JOUNCE_${way}_TOOL ${${way}_tool})
    set(tool ${JOUNCE_${way}_TOOL})
    if(NOT tool)
      jounce_skip("the consumer by ${way}" ${${way}_tool})
      continue()
    endif()
  endif()
  add_test(NAME "a consumer builds by ${way}"
    COMMAND ${CMAKE_COMMAND} -Dway=${way} -Dtool=${tool} -Dcheckout=${PROJECT_SOURCE_DIR}
      -Dversion=${PROJECT_VERSION} -Dcompiler=${CMAKE_CXX_COMPILER} -Dgenerator=${CMAKE_GENERATOR}
      -P ${CMAKE_CURRENT_SOURCE_DIR}/package/consume.cmake)
  set_tests_properties("a consumer builds by ${way}" PROPERTIES LABELS package)
endforeach()
