phi_require_eigen()
phi_require_highway()
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc *.cu)
set(generated ${PHI_GENERATED_FILES})
list(FILTER generated INCLUDE REGEX "/src/.*\\.(cc|cu)$")
list(APPEND sources ${generated})
if(PHI_WITH_CUDA)
  list(FILTER sources EXCLUDE REGEX "/gpu_context_absent\\.cc$")
else()
  list(FILTER sources EXCLUDE REGEX "(\\.cu|/gpu_context\\.cc)$")
endif()

# Not libphi, which is the name of Paddle's own library.
add_library(phi_kernels SHARED ${sources})
add_library(phi::phi ALIAS phi_kernels)
target_compile_features(phi_kernels PUBLIC cxx_std_20)
target_include_directories(phi_kernels PUBLIC ${PROJECT_SOURCE_DIR} ${PHI_GENERATED_DIR})
target_link_libraries(phi_kernels PRIVATE phi_eigen phi_highway phi_warnings Threads::Threads)
target_compile_options(phi_kernels PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
# The first two let loops vectorise, and change no result. The last keeps a vector loop and its
# scalar tail, which threads split differently, from rounding differently.
target_compile_options(phi_kernels PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-trapping-math -fno-math-errno -ffp-contract=off>)
# The static CUDA runtime's symbols stay inside, where they cannot meet a host's.
target_link_options(phi_kernels PRIVATE LINKER:--no-undefined,--exclude-libs,ALL,-Bsymbolic-functions)

if(PHI_WITH_CUDA)
  target_compile_definitions(phi_kernels PUBLIC PHI_WITH_CUDA)
  target_compile_options(phi_kernels PRIVATE
    $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr -Xfatbin=-compress-all>)
  target_link_libraries(phi_kernels PRIVATE CUDA::cudart_static)
endif()
