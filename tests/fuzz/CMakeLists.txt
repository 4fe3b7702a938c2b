phi_require_yaml_cpp()
phi_require_fmt()

file(GLOB generator CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/codegen/*.cc)
list(FILTER generator EXCLUDE REGEX "/main\\.cc$")
add_library(fuzzed_generator STATIC ${generator})
target_include_directories(fuzzed_generator PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzzed_generator PUBLIC yaml-cpp::yaml-cpp fmt::fmt)

function(phi_add_fuzzer name source library)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE ${library} -fsanitize=fuzzer)
endfunction()
phi_add_fuzzer(spec spec_fuzzer.cc fuzzed_generator)
phi_add_fuzzer(formula spec_fuzzer.cc fuzzed_generator)
target_compile_definitions(fuzz_formula PRIVATE PHI_FUZZ_FORMULA)
phi_add_fuzzer(capi capi_fuzzer.cc phi::phi)

# clang puts the sanitizer's runtime in the program alone.
target_link_options(phi_kernels PRIVATE LINKER:-z,undefs)
