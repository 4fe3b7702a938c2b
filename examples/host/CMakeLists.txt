cmake_minimum_required(VERSION 3.25)
project(tiny_host LANGUAGES CXX)

if(NOT TARGET phi::phi)
  find_package(phi CONFIG REQUIRED)
endif()
find_package(Threads REQUIRED)

add_executable(tiny_host device.cc main.cc ops.cc tape.cc)
target_compile_features(tiny_host PRIVATE cxx_std_20)
target_link_libraries(tiny_host PRIVATE phi::phi Threads::Threads)

# The kernels are in the library. The host needs CUDA only to make its own stream and memory.
get_target_property(phi_definitions phi::phi INTERFACE_COMPILE_DEFINITIONS)
if("PHI_WITH_CUDA" IN_LIST phi_definitions)
  find_package(CUDAToolkit QUIET)
  if(CUDAToolkit_FOUND)
    target_compile_definitions(tiny_host PRIVATE TINY_HOST_WITH_CUDA)
    target_link_libraries(tiny_host PRIVATE CUDA::cudart_static)
  endif()
endif()
