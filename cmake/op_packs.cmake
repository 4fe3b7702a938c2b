# phi_add_ops, and what it shares with the library's own build. It is installed with the package.
include_guard(GLOBAL)

function(phi_run_or_stop)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(failed)
    # NOTICE leaves the lines as they are, so that editors can follow file:line:column.
    message(NOTICE "${output}")
    message(FATAL_ERROR "Code generation failed; the cause is above.")
  endif()
endfunction()

# Generates from `spec` into `folder` at configure time, and sets `result` to the files' paths.
# Editing the spec reconfigures.
function(phi_generate spec folder result)
  get_property(codegen GLOBAL PROPERTY PHI_CODEGEN)
  phi_run_or_stop(${codegen} ${spec} ${folder} ${ARGN})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${spec} ${codegen})
  file(STRINGS ${folder}/manifest.txt files)
  list(TRANSFORM files PREPEND ${folder}/)
  set(${result} ${files} PARENT_SCOPE)
endfunction()

macro(phi_enable_cuda)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # Machine code for Ampere, Ada and Hopper, and PTX for whatever comes later.
    set(CMAKE_CUDA_ARCHITECTURES 80-real 90 CACHE STRING "CUDA architectures")
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit 12.1 REQUIRED)
  if(CMAKE_VERSION VERSION_LESS 3.25.2)
    # Debian 12's CMake does not know that nvcc has C++20.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    list(APPEND CMAKE_CUDA20_COMPILE_FEATURES cuda_std_20)
    list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
  endif()
endmacro()

# If any architecture has clusters, they are launched on every device that has them. Such a device
# must then never fall back on older PTX, in which a cluster's code is left out.
function(phi_with_hopper_ptx architectures result)
  if(architectures MATCHES "(^|;)[5-8][0-9](-virtual)?(;|$)" AND architectures MATCHES "(^|;)(9|1[0-9])[0-9]"
     AND NOT architectures MATCHES "(^|;)90(-virtual)?(;|$)")
    list(APPEND architectures 90-virtual)
  endif()
  set(${result} ${architectures} PARENT_SCOPE)
endfunction()

# GCC would clear and copy shapes with `rep`, which is slow to start.
function(phi_copy_shapes_quickly target)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-mstringop-strategy=libcall>)
  endif()
endfunction()

# For a shared library that holds kernels.
function(phi_set_kernel_options target with_cuda)
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  # The first two let loops vectorise, and change no result. The third keeps a vector loop and its
  # scalar tail, which threads split differently, from rounding differently.
  set(options -fno-trapping-math -fno-math-errno -ffp-contract=off -fno-semantic-interposition)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${options}>")
  # GCC would turn a chain of selects into branches, which then do not vectorise.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-thread-jumps>)
  phi_copy_shapes_quickly(${target})
  # A project that sets no build type still wants fast kernels.
  target_compile_options(${target} PRIVATE "$<$<CONFIG:>:-O3;-DNDEBUG>")
  # The static CUDA runtime's symbols stay inside, where they cannot meet a host's.
  target_link_options(${target} PRIVATE LINKER:--no-undefined,--exclude-libs,ALL,-Bsymbolic-functions)
  if(with_cuda)
    phi_with_hopper_ptx("${CMAKE_CUDA_ARCHITECTURES}" architectures)
    set_target_properties(${target} PROPERTIES
      CUDA_STANDARD 20 CUDA_STANDARD_REQUIRED ON CUDA_EXTENSIONS OFF CUDA_ARCHITECTURES "${architectures}")
    target_compile_options(${target} PRIVATE
      $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr -Xfatbin=-compress-all>)
    target_link_libraries(${target} PRIVATE CUDA::cudart_static)
  endif()
endfunction()

function(phi_add_pack_library target with_cuda)
  cmake_parse_arguments(PARSE_ARGV 2 pack "" SPEC SOURCES)
  string(MAKE_C_IDENTIFIER "${target}" name)
  if(NOT pack_SPEC OR pack_UNPARSED_ARGUMENTS OR name STREQUAL "builtin")
    message(FATAL_ERROR "Usage: phi_add_ops(NAME SPEC ops.yaml [SOURCES FILE...]), where NAME is not 'builtin'")
  endif()
  cmake_path(ABSOLUTE_PATH pack_SPEC)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}_generated)
  phi_generate(${pack_SPEC} ${folder} sources --pack ${name})
  list(FILTER sources INCLUDE REGEX "\\.(cc|cu)$")
  list(APPEND sources ${pack_SOURCES})
  if(NOT with_cuda)
    list(FILTER sources EXCLUDE REGEX "\\.cu$")
  endif()
  add_library(${target} SHARED ${sources})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${folder}> PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${target} PUBLIC phi::phi)
  phi_set_kernel_options(${target} ${with_cuda})
  if(NOT with_cuda)
    target_compile_options(${target} PRIVATE -UPHI_WITH_CUDA)
  endif()
endfunction()

# A macro, since a function cannot enable a language.
macro(phi_add_ops target)
  get_target_property(phi_definitions phi::phi INTERFACE_COMPILE_DEFINITIONS)
  set(phi_pack_has_cuda OFF)
  if(phi_definitions MATCHES "PHI_WITH_CUDA" AND (PHI_WITH_CUDA OR NOT DEFINED PHI_WITH_CUDA))
    include(CheckLanguage)
    check_language(CUDA)
    if(CMAKE_CUDA_COMPILER)
      set(phi_pack_has_cuda ON)
      phi_enable_cuda()
    else()
      message(STATUS "nvcc was not found, so ${target} has CPU kernels only")
    endif()
  endif()
  phi_add_pack_library(${target} ${phi_pack_has_cuda} ${ARGN})
endmacro()
