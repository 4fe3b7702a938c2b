# Each dependency comes from the system if it is there, and otherwise from a pinned release.
include(FetchContent)

function(phi_fetch name repository tag)
  message(STATUS "${name} is not installed; fetching ${tag}")
  FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON SYSTEM ${ARGN})
  FetchContent_MakeAvailable(${name})
endfunction()

# For libraries of which only headers are used. `folder` is where the repository keeps them.
function(phi_require_headers name header repository tag folder)
  find_path(PHI_${name}_INCLUDE_DIR ${header} ${ARGN})
  set(include_dir ${PHI_${name}_INCLUDE_DIR})
  if(NOT include_dir)
    phi_fetch(${name} ${repository} ${tag} SOURCE_SUBDIR no-cmake-project)
    FetchContent_GetProperties(${name} SOURCE_DIR source_dir)
    set(include_dir ${source_dir}/${folder})
  endif()
  add_library(phi_${name} INTERFACE)
  target_include_directories(phi_${name} SYSTEM INTERFACE ${include_dir})
endfunction()

macro(phi_require_eigen)
  phi_require_headers(eigen unsupported/Eigen/CXX11/Tensor https://gitlab.com/libeigen/eigen.git 3.4.0 .
                      PATH_SUFFIXES eigen3)
endmacro()

macro(phi_require_highway)
  phi_require_headers(highway hwy/highway.h https://github.com/google/highway.git 1.0.3 .)
endmacro()

function(phi_has_dlpack_exchange_api result folder)
  file(STRINGS ${folder}/dlpack/dlpack.h mentions REGEX "DLPackExchangeAPIHeader")
  if(NOT mentions)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Distributions ship DLPack 0.6, which suits C. Python needs the header in the apache-tvm-ffi wheel.
function(phi_require_dlpack)
  set(options "")
  if(PHI_BUILD_PYTHON)
    execute_process(
      COMMAND ${Python_EXECUTABLE} -c
              "import importlib.util as u; print(u.find_spec('tvm_ffi').submodule_search_locations[0])"
      OUTPUT_VARIABLE tvm_ffi_dir OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    set(options HINTS ${tvm_ffi_dir}/include VALIDATOR phi_has_dlpack_exchange_api)
  endif()
  phi_require_headers(dlpack dlpack/dlpack.h https://github.com/dmlc/dlpack.git v1.3 include ${options} NO_CACHE)
endfunction()

macro(phi_require_yaml_cpp)
  find_package(yaml-cpp QUIET)
  if(NOT yaml-cpp_FOUND)
    set(YAML_CPP_BUILD_TOOLS OFF)
    set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
    phi_fetch(yaml-cpp https://github.com/jbeder/yaml-cpp.git 0.8.0)
  endif()
  if(NOT TARGET yaml-cpp::yaml-cpp)
    add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
  endif()
endmacro()

macro(phi_require_fmt)
  find_package(fmt 9 QUIET)
  if(NOT fmt_FOUND)
    phi_fetch(fmt https://github.com/fmtlib/fmt.git 10.2.1)
  endif()
endmacro()

macro(phi_require_googletest)
  find_package(GTest CONFIG QUIET)
  if(NOT GTest_FOUND)
    set(INSTALL_GTEST OFF)
    phi_fetch(googletest https://github.com/google/googletest.git v1.14.0)
  endif()
endmacro()

macro(phi_require_benchmark)
  find_package(benchmark QUIET)
  if(NOT benchmark_FOUND)
    set(BENCHMARK_ENABLE_TESTING OFF)
    set(BENCHMARK_ENABLE_INSTALL OFF)
    phi_fetch(benchmark https://github.com/google/benchmark.git v1.8.3)
  endif()
endmacro()
