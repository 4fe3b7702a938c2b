# The folders but for jobs are projects of their own, which tests/package builds outside the
# checkout. Those in C++ are compiled here too, for the warnings and the linter.
function(phi_example name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE phi::phi phi_warnings)
endfunction()

phi_example(phi_demo demo.cc)
phi_example(phi_quick_start cpp/*.cc)
phi_example(phi_tiny_host host/*.cc)
phi_add_ops(my_ops SPEC op_pack/my_ops.yaml)
phi_example(phi_use_my_ops op_pack/*.cc)
target_link_libraries(phi_use_my_ops PRIVATE my_ops)
add_subdirectory(jobs/lstm)
