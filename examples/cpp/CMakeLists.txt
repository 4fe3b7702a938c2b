cmake_minimum_required(VERSION 3.25)
project(quick_start LANGUAGES CXX)

if(PHI_GIT_URL)
  set(PHI_OPS strided_slice add)
  include(FetchContent)
  FetchContent_Declare(phi GIT_REPOSITORY ${PHI_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(phi)
else()
  find_package(phi CONFIG REQUIRED)
endif()

add_executable(quick_start quick_start.cc)
target_link_libraries(quick_start PRIVATE phi::phi)
