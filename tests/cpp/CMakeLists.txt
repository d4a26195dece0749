find_package(doctest REQUIRED)

foreach(suite allocation c_interface complete lapack_failure)
  add_executable(test_${suite} test_${suite}.cpp)
  target_link_libraries(test_${suite} PRIVATE mirlink::core doctest::doctest Eigen3::Eigen
    Threads::Threads)
  target_compile_definitions(test_${suite} PRIVATE DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN)
  add_test(NAME ${suite} COMMAND test_${suite})
endforeach()
