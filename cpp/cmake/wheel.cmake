find_package(pybind11 CONFIG REQUIRED)
pybind11_add_module(_core NO_EXTRAS cpp/bindings/module.cpp)
target_link_libraries(_core PRIVATE mirlink::core)
set_target_properties(_core PROPERTIES
  INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/.libs")
install(TARGETS _core LIBRARY DESTINATION mirlink)

# The wheel carries OpenBLAS: its makers ask not to depend on their package at run time. Windows
# has no RPATH and looks beside the module.
list(GET OpenBLAS_LIBRARIES 0 openblas_library)
cmake_path(GET openblas_library PARENT_PATH openblas_folder)
file(GLOB openblas_runtime
  "${openblas_folder}/*.so*" "${openblas_folder}/*.dylib" "${openblas_folder}/*.dll")
install(PROGRAMS ${openblas_runtime} DESTINATION "mirlink$<$<NOT:$<PLATFORM_ID:Windows>>:/.libs>")
install(FILES "${openblas_licence}"
  DESTINATION "${SKBUILD_METADATA_DIR}/licenses" RENAME OpenBLAS.txt)
install(FILES "${pybind11_licence}"
  DESTINATION "${SKBUILD_METADATA_DIR}/licenses" RENAME pybind11.txt)
