# Eigen and OpenBLAS come from the build's Python packages, so that no system package is needed.
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)

function(locate_in_package result package path)
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c
      "from importlib.metadata import files; print(next(f for f in files('${package}') if f.match('${path}')).locate().as_posix())"
    OUTPUT_VARIABLE location OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${location}" PARENT_SCOPE)
endfunction()

locate_in_package(eigen_config cmeel-eigen Eigen3Config.cmake)
locate_in_package(openblas_config scipy-openblas32 OpenBLASConfig.cmake)
locate_in_package(openblas_licence scipy-openblas32 LICENSE.txt)
locate_in_package(pybind11_licence pybind11 LICENSE)
cmake_path(GET eigen_config PARENT_PATH Eigen3_DIR)
include("${openblas_config}")

add_library(mirlink::blas INTERFACE IMPORTED)
target_link_libraries(mirlink::blas INTERFACE ${OpenBLAS_LIBRARIES})
target_include_directories(mirlink::blas INTERFACE ${OpenBLAS_INCLUDE_DIRS})
target_compile_definitions(mirlink::blas INTERFACE MIRLINK_SCIPY_OPENBLAS EIGEN_MPL2_ONLY)
