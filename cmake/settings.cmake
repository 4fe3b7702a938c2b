# Compiler settings that the library and phi-codegen share.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(PHI_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
add_library(phi_warnings INTERFACE)
target_compile_options(phi_warnings INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra $<$<BOOL:${PHI_WARNINGS_AS_ERRORS}>:-Werror>>)
