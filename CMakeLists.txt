cmake_minimum_required(VERSION 3.16)
project(agenttap VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(AGENTTAP_TESTS "Build the unit tests and the fuzz corpus runners" OFF)
option(AGENTTAP_FUZZ "Link the fuzz targets with libFuzzer (needs clang)" OFF)
option(AGENTTAP_WERROR "Treat warnings in the source as errors" OFF)
option(AGENTTAP_LTO "Optimise a GCC release build at link time" ON)
set(AGENTTAP_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

add_compile_definitions(_GNU_SOURCE AGENTTAP_VERSION="${PROJECT_VERSION}")
add_compile_options(-fPIE -fstack-protector-strong)
add_link_options(-pie -Wl,-z,relro,-z,now)
if(NOT AGENTTAP_SANITIZE AND NOT CMAKE_BUILD_TYPE STREQUAL "Debug") # it needs optimisation
  add_compile_options(-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
endif()
if(AGENTTAP_SANITIZE)
  add_compile_options(-fsanitize=${AGENTTAP_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${AGENTTAP_SANITIZE})
endif()
if(AGENTTAP_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()
# The program is optimised across files. The tests link the same objects without that, for speed.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_BUILD_TYPE STREQUAL "Release" AND AGENTTAP_LTO)
  add_compile_options(-flto -ffat-lto-objects)
  add_link_options($<IF:$<STREQUAL:$<TARGET_PROPERTY:NAME>,agenttap>,-flto=auto,-fno-lto>)
endif()
set(SOURCE_WARNINGS -Wall -Wextra -Wconversion -Wshadow $<$<BOOL:${AGENTTAP_WERROR}>:-Werror>)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(PARSER_LIBS REQUIRED IMPORTED_TARGET ldns libnghttp2 libcrypto expat libpcre2-8)
pkg_check_modules(SENSOR_LIBS REQUIRED IMPORTED_TARGET
                  libpcap hiredis yaml-0.1 jansson libcurl libssl zlib libzstd
                  libmicrohttpd sqlite3)

file(GLOB_RECURSE PARSER_SOURCES CONFIGURE_DEPENDS parsers/*.c)
add_library(agenttap_parsers STATIC ${PARSER_SOURCES})
target_include_directories(agenttap_parsers PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(agenttap_parsers PRIVATE ${SOURCE_WARNINGS})
target_link_libraries(agenttap_parsers PUBLIC PkgConfig::PARSER_LIBS)

include(cmake/generate.cmake)
file(GLOB_RECURSE SENSOR_SOURCES CONFIGURE_DEPENDS sensor/*.c)
list(FILTER SENSOR_SOURCES EXCLUDE REGEX "/sensor/cli/[^/]*$|\\.bpf\\.c$")
embed_files(embedded_rules rules/*.yaml)
embed_files(embedded_report sensor/output/report/assets/*)
embed_files(embedded_console sensor/service/console/assets/*)
embed_files(embedded_scripts sensor/store/redis/*.lua)
add_library(agenttap_sensor STATIC ${SENSOR_SOURCES} embedded_rules.c embedded_report.c
            embedded_console.c embedded_scripts.c)
target_compile_options(agenttap_sensor PRIVATE ${SOURCE_WARNINGS})
target_link_libraries(agenttap_sensor PUBLIC agenttap_parsers PkgConfig::SENSOR_LIBS
                      Threads::Threads m ${CMAKE_DL_LIBS})
include(cmake/bpf.cmake)

file(GLOB CLI_SOURCES CONFIGURE_DEPENDS sensor/cli/*.c)
list_commands(commands.c ${CLI_SOURCES})
add_executable(agenttap ${CLI_SOURCES} commands.c)
target_compile_options(agenttap PRIVATE ${SOURCE_WARNINGS})
target_link_libraries(agenttap PRIVATE agenttap_sensor)
target_link_options(agenttap PRIVATE -Wl,--as-needed)
include(cmake/package.cmake)

if(AGENTTAP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
