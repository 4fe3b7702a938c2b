cmake_minimum_required(VERSION 3.25)
project(row_sums LANGUAGES C)

find_package(phi CONFIG REQUIRED)
add_executable(row_sums row_sums.c)
target_link_libraries(row_sums PRIVATE phi::phi)
