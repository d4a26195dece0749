# An outside project. It finds an installed mirlink, or builds the one in -DMIRLINK_SOURCE=DIR.
cmake_minimum_required(VERSION 3.21)
project(mirlink_examples LANGUAGES C CXX)

if(MIRLINK_SOURCE)
  add_subdirectory("${MIRLINK_SOURCE}" mirlink)
else()
  find_package(mirlink 0.1 REQUIRED)
endif()
find_package(Eigen3 REQUIRED NO_MODULE) # for the C++ example's own matrices

add_executable(complete_cpp complete.cpp)
target_link_libraries(complete_cpp PRIVATE mirlink::core Eigen3::Eigen)

add_executable(complete_c complete.c)
target_link_libraries(complete_c PRIVATE mirlink::core)
