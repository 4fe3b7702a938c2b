# phi-codegen is a project of its own. The library's configure step builds and runs it, because the
# list of generated files depends on ops.yaml, and because it runs on the build machine.
cmake_minimum_required(VERSION 3.25)
project(phi_codegen LANGUAGES CXX)

include(../cmake/settings.cmake)
include(../cmake/dependencies.cmake)
phi_require_yaml_cpp()
phi_require_fmt()

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(phi-codegen ${sources})
target_include_directories(phi-codegen PRIVATE ..)
target_link_libraries(phi-codegen PRIVATE yaml-cpp::yaml-cpp fmt::fmt phi_warnings)
# It is installed as it is built, with its libraries beside it.
set_target_properties(phi-codegen PROPERTIES BUILD_RPATH "$ORIGIN")
