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
