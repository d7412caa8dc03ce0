cmake_minimum_required(VERSION 3.18)
project(transpose C)

find_package(OpenCL REQUIRED)
add_executable(transpose main.c)
target_link_libraries(transpose OpenCL::OpenCL)

enable_testing()
add_test(NAME transpose COMMAND transpose WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
