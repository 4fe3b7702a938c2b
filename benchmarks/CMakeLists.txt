phi_require_benchmark()

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(phi_benchmarks ${sources})
target_link_libraries(phi_benchmarks PRIVATE phi::phi phi_warnings benchmark::benchmark_main)
