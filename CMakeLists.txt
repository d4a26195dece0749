cmake_minimum_required(VERSION 3.21...4.1)

file(READ "${CMAKE_CURRENT_LIST_DIR}/python/mirlink/__init__.py" package_source)
string(REGEX MATCH "__version__ = \"([0-9.]+)\"" _ "${package_source}")
project(mirlink VERSION ${CMAKE_MATCH_1} LANGUAGES CXX)

option(MIRLINK_TESTS "Build the C++ tests; needs doctest" OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
if(SKBUILD)
  include(cpp/cmake/wheel-dependencies.cmake)
else()
  include(cpp/cmake/system-blas.cmake)
endif()
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Threads REQUIRED)

add_library(mirlink_core
  cpp/src/c_interface.cpp
  cpp/src/complete.cpp
  cpp/src/linalg.cpp
  cpp/src/svt.cpp
  cpp/src/team.cpp
  cpp/src/validate.cpp)
add_library(mirlink::core ALIAS mirlink_core)
set_target_properties(mirlink_core PROPERTIES
  EXPORT_NAME core
  OUTPUT_NAME mirlink
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
target_compile_features(mirlink_core PUBLIC cxx_std_17)
target_include_directories(mirlink_core PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(mirlink_core PRIVATE
  $<BUILD_INTERFACE:Eigen3::Eigen> mirlink::blas Threads::Threads)
# In its own namespace, our Eigen cannot be merged by the linker with a caller's, which may be
# another version or be compiled for other vector instructions.
target_compile_definitions(mirlink_core PRIVATE Eigen=mirlink_eigen)
if(BUILD_SHARED_LIBS)
  target_compile_definitions(mirlink_core PUBLIC MIRLINK_SHARED)
endif()
if(MSVC)
  target_compile_options(mirlink_core PRIVATE /utf-8 /openmp:experimental)
else()
  # Without contraction every vector width rounds alike; without traps, clipping vectorises.
  target_compile_options(mirlink_core PRIVATE
    -Wall -Wextra -fopenmp-simd -ffp-contract=off -fno-trapping-math -fno-math-errno)
endif()

if(SKBUILD)
  include(cpp/cmake/wheel.cmake)
else()
  include(cpp/cmake/install.cmake)
endif()

if(MIRLINK_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
