include_directories(${CMAKE_CURRENT_SOURCE_DIR})

if(JOUNCE_GALLERY)
  set(JOUNCE_GALLERY_DIR ${PROJECT_BINARY_DIR}/gallery CACHE PATH "Where the gallery is written")
  file(GLOB sources CONFIGURE_DEPENDS gallery/*.cpp)
  jounce_add_program(jounce_gallery "the gallery" SOURCES ${sources})
  add_custom_target(write_gallery
    COMMAND ${CMAKE_COMMAND} -E make_directory ${JOUNCE_GALLERY_DIR}
    COMMAND jounce_gallery ${JOUNCE_GALLERY_DIR}
    COMMENT "Writing ${JOUNCE_GALLERY_DIR}/index.html"
    VERBATIM)
endif()

# Libraries that an example needs and its name does not show.
set(sprite_needs stb)
set(terrain_needs tinyobjloader)

function(add_example source)
  cmake_path(GET source STEM name)
  jounce_libraries_by_name(libraries ${source})
  jounce_add_program(${name} "example ${name}"
    SOURCES ${source} LIBRARIES ${libraries} ${${name}_needs})
endfunction()

if(JOUNCE_EXAMPLES)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  foreach(source IN LISTS sources)
    add_example(${source})
  endforeach()
endif()

if(JOUNCE_EXAMPLES OR JOUNCE_TESTS)
  file(GLOB sources CONFIGURE_DEPENDS engines/*.cpp)
  foreach(source IN LISTS sources)
    add_example(${source})
    cmake_path(GET source STEM name)
    if(JOUNCE_TESTS AND TARGET ${name})
      target_compile_options(${name} PRIVATE ${jounce_optimise_lightly})
      add_test(NAME "example ${name} runs" COMMAND ${name})
      set_tests_properties("example ${name} runs" PROPERTIES LABELS examples)
    endif()
  endforeach()
endif()
