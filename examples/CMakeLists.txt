# The folders are projects of their own, which tests/package builds outside the checkout. They are
# compiled here too, for the warnings and the linter.
function(phi_example name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE phi::phi phi_warnings)
endfunction()

phi_example(phi_demo demo.cc)
phi_example(phi_quick_start cpp/*.cc)
phi_example(phi_tiny_host host/*.cc)
