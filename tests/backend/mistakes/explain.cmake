# Checks that `compiler` refuses backend.cpp with `mistake` in one error that names the function.

execute_process(
  COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C ${compiler} -std=c++20 -fsyntax-only -D${mistake}
    -I${checkout}/include ${CMAKE_CURRENT_LIST_DIR}/backend.cpp
  ERROR_VARIABLE said)
string(REGEX REPLACE "^[A-Z]+_" "" function ${mistake})
string(REGEX MATCHALL "error: " errors "${said}")
string(REGEX MATCHALL "\n" lines "${said}")
list(LENGTH errors error_count)
list(LENGTH lines line_count)
if(NOT said MATCHES "error: [^\n]*jounce: the backend[^\n]*[` ]${function}[`(]"
   OR NOT error_count EQUAL 1 OR line_count GREATER 40)
  message(FATAL_ERROR "Expected one short error that names ${function}, but got:\n${said}")
endif()
