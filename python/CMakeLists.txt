# The package is put together here, so that it can be imported without installing it.
set(package ${CMAKE_CURRENT_BINARY_DIR}/phi_kernels)
file(GLOB package_files CONFIGURE_DEPENDS phi_kernels/*.py phi_kernels/*.pyi phi_kernels/py.typed)
list(APPEND package_files ${PHI_GENERATED_DIR}/python/_ops.py ${PHI_GENERATED_DIR}/python/_ops.pyi)
foreach(file IN LISTS package_files)
  cmake_path(GET file FILENAME name)
  configure_file(${file} ${package}/${name} COPYONLY)
endforeach()

# The stable ABI lets one wheel serve Python 3.11 and everything later.
file(GLOB sources CONFIGURE_DEPENDS src/*.cc)
Python_add_library(phi_python MODULE ${sources})
target_compile_definitions(phi_python PRIVATE Py_LIMITED_API=0x030B0000)
target_link_libraries(phi_python PRIVATE phi::phi phi_warnings ${CMAKE_DL_LIBS})
# A RUNPATH would hide the interpreter's own RPATH. Under conda we would then load the system's older
# libstdc++, and a later import of torch would fail.
target_link_options(phi_python PRIVATE LINKER:--disable-new-dtags)
set_target_properties(phi_python PROPERTIES
  OUTPUT_NAME _core SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH "$ORIGIN")

install(TARGETS phi_python phi_kernels LIBRARY DESTINATION phi_kernels COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${package_files} DESTINATION phi_kernels COMPONENT python EXCLUDE_FROM_ALL)
