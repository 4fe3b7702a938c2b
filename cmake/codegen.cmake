# Builds phi-codegen, at configure time. Editing it reconfigures.
set(PHI_CODEGEN ${PROJECT_BINARY_DIR}/codegen/phi-codegen)
set_property(GLOBAL PROPERTY PHI_CODEGEN ${PHI_CODEGEN})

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
