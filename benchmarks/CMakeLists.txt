phi_require_benchmark()

file(GLOB sources CONFIGURE_DEPENDS *.cc)
if(PHI_WITH_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS *.cu)
endif()
add_executable(phi_benchmarks ${sources} ${cuda_sources})
target_link_libraries(phi_benchmarks PRIVATE phi::phi phi_warnings benchmark::benchmark_main)
