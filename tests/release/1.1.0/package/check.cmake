# Configures the game beside this file with Jounce as a subdirectory, and then as an installed
# package. It builds nothing, since the worlds are slow to compile. Takes checkout, work, compiler
# and generator.
cmake_minimum_required(VERSION 3.25)

set(ENV{CXX} ${compiler})
set(ENV{CMAKE_GENERATOR} ${generator})
file(REMOVE_RECURSE ${work})

function(run_cmake)
  execute_process(COMMAND ${CMAKE_COMMAND} ${ARGV} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

run_cmake(-S ${CMAKE_CURRENT_LIST_DIR} -B ${work}/subdirectory -DJOUNCE_FOLDER=${checkout}
  -DJOUNCE_INSTALL=ON -DCMAKE_INSTALL_MESSAGE=NEVER)
run_cmake(--install ${work}/subdirectory --config Debug --prefix ${work}/prefix)
run_cmake(-S ${CMAKE_CURRENT_LIST_DIR} -B ${work}/installed -DCMAKE_PREFIX_PATH=${work}/prefix)

file(REMOVE_RECURSE ${work})
