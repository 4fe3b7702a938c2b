cmake_minimum_required(VERSION 3.25)
project(my_ops LANGUAGES CXX)

find_package(phi CONFIG REQUIRED)
phi_add_ops(my_ops SPEC my_ops.yaml)

add_executable(use_my_ops use_my_ops.cc)
target_link_libraries(use_my_ops PRIVATE my_ops)
