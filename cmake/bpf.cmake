# Compiles the kernel's filter with clang and embeds it. Without clang or libbpf 1.0, the sensor is
# built without the filter and says so when it starts.
if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${OBJECT} digits HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
  file(WRITE ${SOURCE} "#include <stddef.h>\n_Alignas(8) const unsigned char filter_object[] = {${bytes}};\n"
                       "const size_t filter_object_size = sizeof filter_object;\n")
  return()
endif()

pkg_check_modules(LIBBPF QUIET IMPORTED_TARGET libbpf>=1.0)
find_program(BPF_CLANG clang)
if(NOT LIBBPF_FOUND OR NOT BPF_CLANG)
  message(WARNING "Building without the kernel's filter, which needs clang and libbpf 1.0.")
  return()
endif()

file(GLOB BPF_INPUTS CONFIGURE_DEPENDS sensor/network/capture/bpf/* sensor/network/flows/bypass_entry.h)
list(TRANSFORM LIBBPF_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE BPF_INCLUDES)
add_custom_command(
  OUTPUT filter_object.c
  COMMAND ${BPF_CLANG} -target bpf -mcpu=v2 -O2 -g -fdebug-prefix-map=${PROJECT_SOURCE_DIR}=.
          -fdebug-compilation-dir=. ${SOURCE_WARNINGS} -I. ${BPF_INCLUDES}
          -isystem /usr/include/${CMAKE_LIBRARY_ARCHITECTURE}
          -c sensor/network/capture/bpf/filter.bpf.c -o ${PROJECT_BINARY_DIR}/filter.bpf.o
  COMMAND ${CMAKE_COMMAND} -DOBJECT=${PROJECT_BINARY_DIR}/filter.bpf.o
          -DSOURCE=${PROJECT_BINARY_DIR}/filter_object.c -P ${CMAKE_CURRENT_LIST_FILE}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  DEPENDS ${BPF_INPUTS}
  COMMAND_EXPAND_LISTS)
target_sources(agenttap_sensor PRIVATE filter_object.c)
target_compile_definitions(agenttap_sensor PRIVATE HAVE_LIBBPF)
target_link_libraries(agenttap_sensor PUBLIC PkgConfig::LIBBPF)
