# Each test runs under clinic, and fails if clinic finds an error in it.
cmake_minimum_required(VERSION 3.18)
project(sort C)

find_package(OpenCL REQUIRED)
find_program(CLINIC clinic REQUIRED)

set(EXAMPLE ${CMAKE_CURRENT_SOURCE_DIR}/../radixsort)
add_executable(radixsort ${EXAMPLE}/main.c)
target_link_libraries(radixsort OpenCL::OpenCL)

enable_testing()
add_test(NAME buggy COMMAND ${CLINIC} run -- $<TARGET_FILE:radixsort> ${EXAMPLE}/sort.cl)
add_test(NAME mended COMMAND ${CLINIC} run -- $<TARGET_FILE:radixsort> ${EXAMPLE}/sort.cl --mended)
