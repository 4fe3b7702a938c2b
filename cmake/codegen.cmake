# Builds phi-codegen and runs it, at configure time. Editing the spec or the generator reconfigures.
set(PHI_CODEGEN ${PROJECT_BINARY_DIR}/codegen/phi-codegen)

function(phi_run_or_stop)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(failed)
    # NOTICE leaves the lines as they are, so that editors can follow file:line:column.
    message(NOTICE "${output}")
    message(FATAL_ERROR "Code generation failed; the cause is above.")
  endif()
endfunction()

function(phi_build_codegen)
  set(folder ${PROJECT_BINARY_DIR}/codegen)
  if(NOT EXISTS ${PHI_CODEGEN})
    message(STATUS "Building phi-codegen")
    set(options -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -DPHI_WARNINGS_AS_ERRORS=${PHI_WARNINGS_AS_ERRORS}
                -DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER})
    if(NOT CMAKE_CROSSCOMPILING)
      string(REPLACE ";" ":" prefixes "${CMAKE_PREFIX_PATH};$ENV{CMAKE_PREFIX_PATH}")
      set(ENV{CMAKE_PREFIX_PATH} ${prefixes})
      list(APPEND options -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
    endif()
    phi_run_or_stop(${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR}/codegen -B ${folder} -G ${CMAKE_GENERATOR} ${options})
  endif()
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  phi_run_or_stop(${CMAKE_COMMAND} --build ${folder} --parallel ${cores})
  file(GLOB sources ${PROJECT_SOURCE_DIR}/codegen/*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources}
               ${PROJECT_SOURCE_DIR}/phi/common/data_type_list.h)
endfunction()

# Generates from `spec` into `folder`, and sets `result` to the paths of the generated files.
function(phi_generate spec folder result)
  phi_run_or_stop(${PHI_CODEGEN} ${spec} ${folder})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${spec})
  file(STRINGS ${folder}/manifest.txt files)
  list(TRANSFORM files PREPEND ${folder}/)
  set(${result} ${files} PARENT_SCOPE)
endfunction()
