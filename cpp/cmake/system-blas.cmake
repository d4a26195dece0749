# Defines mirlink::blas from the system's OpenBLAS and LAPACKE. Installed for static builds too.
if(TARGET mirlink::blas)
  return()
endif()

find_library(MIRLINK_OPENBLAS_LIBRARY openblas REQUIRED DOC "Debian: libopenblas-dev")
# Some builds of OpenBLAS include LAPACKE.
find_library(MIRLINK_LAPACKE_LIBRARY NAMES lapacke openblas REQUIRED DOC "Debian: liblapacke-dev")
find_path(MIRLINK_OPENBLAS_INCLUDE openblas_config.h PATH_SUFFIXES openblas REQUIRED)
find_path(MIRLINK_LAPACKE_INCLUDE lapacke.h PATH_SUFFIXES openblas REQUIRED)

add_library(mirlink::blas INTERFACE IMPORTED GLOBAL)
target_link_libraries(mirlink::blas INTERFACE
  "${MIRLINK_OPENBLAS_LIBRARY}" "${MIRLINK_LAPACKE_LIBRARY}")
target_include_directories(mirlink::blas INTERFACE
  "${MIRLINK_OPENBLAS_INCLUDE}" "${MIRLINK_LAPACKE_INCLUDE}")
