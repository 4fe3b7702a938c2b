phi_require_googletest()
include(GoogleTest)

file(GLOB harness CONFIGURE_DEPENDS harness/*.cc)
add_library(phi_harness OBJECT ${harness})
target_link_libraries(phi_harness PUBLIC phi::phi phi_warnings GTest::gmock GTest::gtest_main)
# Tests spend their time in the library, and compile three times faster like this.
target_compile_options(phi_harness PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-O1>)

file(GLOB sources CONFIGURE_DEPENDS core/*.cc engines/*.cc kernels/*.cc codegen/*.cc)
if(PHI_WITH_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS core/*.cu)
endif()
add_executable(phi_tests ${sources} ${cuda_sources})
target_link_libraries(phi_tests PRIVATE phi_harness)
target_compile_definitions(phi_tests PRIVATE PHI_CODEGEN="${PHI_CODEGEN}")
gtest_discover_tests(phi_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

# It takes 10 GB, so ctest leaves it out.
add_executable(phi_huge_tests huge/huge_test.cc)
target_link_libraries(phi_huge_tests PRIVATE phi_harness)

phi_add_ops(sample_ops SPEC codegen/sample/ops.yaml)
target_link_libraries(sample_ops PRIVATE phi_warnings)
add_executable(phi_sample_spec_tests codegen/sample/sample_test.cc)
target_compile_definitions(phi_sample_spec_tests PRIVATE PHI_SAMPLE_PACK="$<TARGET_FILE:sample_ops>")
target_link_libraries(phi_sample_spec_tests PRIVATE sample_ops phi_warnings GTest::gtest_main)
foreach(target sample_ops phi_sample_spec_tests)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
endforeach()
gtest_discover_tests(phi_sample_spec_tests DISCOVERY_MODE PRE_TEST)

if(TARGET phi_lstm)
  # It checks itself. With no device named, it takes the GPU if there is one.
  add_test(NAME LstmJob.OnTheCpu COMMAND phi_lstm --device=cpu --steps=7 --batch=5 --inputs=6 --hidden=70)
  add_test(NAME LstmJob.OneStep COMMAND phi_lstm --steps=1 --batch=1 --inputs=1 --hidden=1)
  add_test(NAME LstmJob.OnTheBestDevice COMMAND phi_lstm --steps=12 --batch=9 --inputs=40 --hidden=32)
endif()
