# ENGINE.cpp and ENGINE_*.cpp make jounce_bench_ENGINE, since Box2D 2.4 and 3 cannot share a
# program. Every other source goes in jounce_bench.

find_package(benchmark REQUIRED)

function(add_benchmark target what sources)
  if(sources)
    jounce_add_program(${target} "${what}" SOURCES ${sources} LIBRARIES ${ARGN})
  endif()
  if(TARGET ${target})
    target_link_libraries(${target} PRIVATE benchmark::benchmark_main)
    # AVX2 without FMA, so the figures are those of a deterministic build.
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
      target_compile_options(${target} PRIVATE $<IF:$<BOOL:${MSVC}>,/arch:AVX2,-mavx2>)
    endif()
  endif()
endfunction()

file(GLOB own_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER own_sources EXCLUDE REGEX "/(threads|variant)\\.cpp$")
foreach(engine IN LISTS jounce_engines)
  file(GLOB sources CONFIGURE_DEPENDS ${engine}.cpp ${engine}_*.cpp)
  list(REMOVE_ITEM own_sources ${sources})
  if(engine STREQUAL "box2d3" AND box2d_VERSION VERSION_EQUAL 3.1.0)
    jounce_skip("the box2d3 benchmark" "Box2D 3.1.1, the first that tunes single joints,")
    continue()
  endif()
  add_benchmark(jounce_bench_${engine} "the ${engine} benchmark" "${sources}" ${engine})
endforeach()
add_benchmark(jounce_bench "the benchmark" "${own_sources}")
jounce_can_build(threaded "the benchmark on two threads" tbb)
if(threaded)
  target_sources(jounce_bench PRIVATE threads.cpp)
  target_link_libraries(jounce_bench PRIVATE found::tbb)
endif()

# A world is slow to compile, so the sources that use the same one are compiled as one.
set_source_files_properties(jounce.cpp damage.cpp growth.cpp snapshots.cpp
  PROPERTIES UNITY_GROUP world2)
set_source_files_properties(cars.cpp cube.cpp derby.cpp threads.cpp PROPERTIES UNITY_GROUP world3)
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  set_target_properties(jounce_bench PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endif()

# block32 under other flags. Only `--target jounce_bench_variants` builds these.
function(add_variant name)
  jounce_add_program(jounce_bench_${name} "the ${name} benchmark" SOURCES variant.cpp)
  target_link_libraries(jounce_bench_${name} PRIVATE benchmark::benchmark_main)
  target_compile_definitions(jounce_bench_${name} PRIVATE VARIANT="${name}")
  target_compile_options(jounce_bench_${name} PRIVATE ${ARGN})
  set_target_properties(jounce_bench_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  add_dependencies(jounce_bench_variants jounce_bench_${name})
endfunction()

if(NOT MSVC AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|amd64")
  add_custom_target(jounce_bench_variants)
  add_variant(sse2 -msse2)
  add_variant(O0 -mavx2 -O0)
  add_variant(Og -mavx2 -Og)
endif()

# The experiments of docs/math. Only figures/run builds it.
jounce_add_program(jounce_figures "the figures" SOURCES figures/measure.cpp)
set_target_properties(jounce_figures PROPERTIES EXCLUDE_FROM_ALL ON)
