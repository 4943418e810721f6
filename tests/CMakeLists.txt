pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Each unit/test_*.c is a cmocka program. Other files there are helpers that any of them may use.
file(GLOB UNIT_TESTS CONFIGURE_DEPENDS unit/test_*.c)
file(GLOB UNIT_HELPERS CONFIGURE_DEPENDS unit/*.c)
list(FILTER UNIT_HELPERS EXCLUDE REGEX "/test_[^/]*$")
add_library(unit_helpers STATIC ${UNIT_HELPERS})
target_link_libraries(unit_helpers PUBLIC agenttap_sensor PkgConfig::CMOCKA)
foreach(source ${UNIT_TESTS})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE unit_helpers)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

# Without libFuzzer, each fuzz/fuzz_NAME.c runs once over fuzz/corpus/NAME as a test.
file(GLOB FUZZ_TARGETS CONFIGURE_DEPENDS fuzz/fuzz_*.c)
foreach(source ${FUZZ_TARGETS})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE unit_helpers)
  if(AGENTTAP_FUZZ)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(${name} PRIVATE fuzz/run_corpus.c)
    string(REPLACE "fuzz_" "" corpus ${name})
    add_test(NAME ${name} COMMAND ${name} ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/corpus/${corpus}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
endforeach()

# Each tools/*.c is a program that the Python tests or the benchmarks run. A folder of the same name
# holds its other files.
file(GLOB TEST_TOOLS CONFIGURE_DEPENDS tools/*.c)
foreach(source ${TEST_TOOLS})
  get_filename_component(name ${source} NAME_WE)
  file(GLOB parts CONFIGURE_DEPENDS tools/${name}/*.c)
  add_executable(${name} ${source} ${parts})
  target_link_libraries(${name} PRIVATE unit_helpers)
endforeach()
