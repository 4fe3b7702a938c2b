phi_example(phi_lstm main.cc eigen_products.cc reference.cc)
target_link_libraries(phi_lstm PRIVATE phi_eigen)

# Eigen chooses its instructions when it is compiled.
include(CheckCXXSourceRuns)
if(NOT CMAKE_CROSSCOMPILING)
  check_cxx_source_runs(
    "int main() { return !(__builtin_cpu_supports(\"avx2\") && __builtin_cpu_supports(\"fma\")); }"
    PHI_MACHINE_HAS_AVX2)
endif()
if(PHI_MACHINE_HAS_AVX2)
  target_compile_options(phi_lstm PRIVATE -mavx2 -mfma)
endif()

if(PHI_WITH_CUDA)
  find_package(CUDAToolkit QUIET)
endif()
if(PHI_WITH_CUDA AND TARGET CUDA::cublas)
  target_sources(phi_lstm PRIVATE cuda_host.cc)
  target_compile_definitions(phi_lstm PRIVATE LSTM_WITH_CUDA)
  target_link_libraries(phi_lstm PRIVATE CUDA::cublas CUDA::cudart_static)
endif()

# Beside the other examples.
set_target_properties(phi_lstm PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/../..)
