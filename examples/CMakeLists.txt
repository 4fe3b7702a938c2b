foreach(name demo quick_start)
  add_executable(phi_${name} ${name}.cc)
  target_link_libraries(phi_${name} PRIVATE phi::phi phi_warnings)
endforeach()
