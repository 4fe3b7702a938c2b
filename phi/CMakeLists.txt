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

# Leaves out the files that serve a family of ops, if PHI_OPS has none of it.
function(phi_skip_unused family files)
  if(NOT generated MATCHES "/src/kernels/phi_kernels_(${family})\\.cc")
    list(FILTER sources EXCLUDE REGEX "/phi/([a-z/]+/)?(${files})\\.c[cu]$")
    set(sources ${sources} PARENT_SCOPE)
  endif()
endfunction()
phi_skip_unused(roi "kernels/roi|[cg]pu/roi_[a-z_]+")
phi_skip_unused("roi|nms" infermeta/roi)
phi_skip_unused(roi_feature_boost infermeta/roi_feature_boost)
phi_skip_unused(nms nms)
phi_skip_unused(weighted_gather_sum "weighted_(gather_)?sum")
phi_skip_unused("gather|weighted_gather_sum|reduce_slice|segment_[a-z]+"
                "gather(_grad|_grad_columns|_job)?|(sort_)?picks|segment[a-z_]+|range_kernels|boundaries")
phi_skip_unused(softmax softmax_ops)
phi_skip_unused(reduce reduce_ops)
phi_skip_unused(reduce_grad reduce_grad_ops)
phi_skip_unused(arange progression)

# Not libphi, which is the name of Paddle's own library.
add_library(phi_kernels SHARED ${sources})
add_library(phi::phi ALIAS phi_kernels)
set_target_properties(phi_kernels PROPERTIES EXPORT_NAME phi)
target_compile_features(phi_kernels PUBLIC cxx_std_20)
target_include_directories(phi_kernels PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<BUILD_INTERFACE:${PHI_GENERATED_DIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}> $<INSTALL_INTERFACE:${PHI_INSTALL_DLPACK_DIR}>)
target_link_libraries(phi_kernels
  INTERFACE $<BUILD_INTERFACE:phi_dlpack>
  PRIVATE phi_eigen phi_highway phi_warnings Threads::Threads ${CMAKE_DL_LIBS})
get_target_property(dlpack_dir phi_dlpack INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(phi_kernels SYSTEM PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${dlpack_dir}>)
phi_set_kernel_options(phi_kernels "${PHI_WITH_CUDA}")
if(PHI_WITH_CUDA)
  target_compile_definitions(phi_kernels PUBLIC PHI_WITH_CUDA)
endif()
