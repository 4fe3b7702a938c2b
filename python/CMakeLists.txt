# The package is put together here, so that it can be imported without installing it.
set(package ${CMAKE_CURRENT_BINARY_DIR}/phi_kernels)
foreach(root ${CMAKE_CURRENT_SOURCE_DIR}/phi_kernels ${PHI_GENERATED_DIR}/python)
  file(GLOB_RECURSE package_files CONFIGURE_DEPENDS RELATIVE ${root}
    ${root}/*.py ${root}/*.pyi ${root}/py.typed)
  foreach(file IN LISTS package_files)
    configure_file(${root}/${file} ${package}/${file} COPYONLY)
    cmake_path(GET file PARENT_PATH folder)
    install(FILES ${root}/${file} DESTINATION phi_kernels/${folder} COMPONENT python EXCLUDE_FROM_ALL)
  endforeach()
endforeach()

# The stable ABI lets one wheel serve Python 3.11 and everything later.
file(GLOB sources CONFIGURE_DEPENDS src/*.cc)
Python_add_library(phi_python MODULE ${sources})
target_compile_definitions(phi_python PRIVATE Py_LIMITED_API=0x030B0000)
target_link_libraries(phi_python PRIVATE phi::phi phi_warnings ${CMAKE_DL_LIBS})
phi_copy_shapes_quickly(phi_python)
# A RUNPATH would hide the interpreter's own RPATH. Under conda we would then load the system's older
# libstdc++, and a later import of torch would fail.
target_link_options(phi_python PRIVATE LINKER:--disable-new-dtags)
set_target_properties(phi_python PROPERTIES
  OUTPUT_NAME _core SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH "$ORIGIN")

install(TARGETS phi_python phi_kernels LIBRARY DESTINATION phi_kernels COMPONENT python EXCLUDE_FROM_ALL)
