phi_require_googletest()
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS harness/*.cc core/*.cc engines/*.cc kernels/*.cc codegen/*.cc)
if(PHI_WITH_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS core/*.cu)
endif()
add_executable(phi_tests ${sources} ${cuda_sources})
target_link_libraries(phi_tests PRIVATE phi::phi phi_warnings GTest::gtest_main)
target_compile_definitions(phi_tests PRIVATE PHI_CODEGEN="${PHI_CODEGEN}")
# Tests spend their time in the library, and compile three times faster like this.
target_compile_options(phi_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
gtest_discover_tests(phi_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
