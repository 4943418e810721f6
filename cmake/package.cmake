# What `cmake --install` puts under a prefix, and the .deb that `cpack` makes of it.
include(GNUInstallDirs)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
set(data ${CMAKE_INSTALL_DATADIR})

install(TARGETS agenttap)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY rules DESTINATION ${data}/agenttap)
install(DIRECTORY deploy/endpoint DESTINATION ${data}/agenttap USE_SOURCE_PERMISSIONS)
install(DIRECTORY deploy/siem DESTINATION ${data}/agenttap USE_SOURCE_PERMISSIONS)
install(PROGRAMS deploy/isolate-hook DESTINATION ${data}/agenttap)
install(FILES deploy/agenttap.yaml deploy/logrotate deploy/prometheus/alerts.yaml
              docs/records.schema.json DESTINATION ${data}/agenttap)
install(FILES deploy/completion/agenttap.bash DESTINATION ${data}/bash-completion/completions
        RENAME agenttap)
install(FILES deploy/systemd/agenttap.service deploy/systemd/agenttap-ingest.service
        DESTINATION lib/systemd/system)
install(FILES deploy/systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME agenttap.conf)

if(NOT CMAKE_CROSSCOMPILING AND NOT AGENTTAP_SANITIZE AND NOT AGENTTAP_FUZZ)
  set(template ${PROJECT_SOURCE_DIR}/deploy/agenttap.1.in)
  set(script ${PROJECT_SOURCE_DIR}/cmake/manual.cmake)
  add_custom_command(OUTPUT agenttap.1 DEPENDS agenttap ${template} ${script}
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:agenttap> -DVERSION=${PROJECT_VERSION}
            -DTEMPLATE=${template} -DOUTPUT=${PROJECT_BINARY_DIR}/agenttap.1 -P ${script})
  add_custom_target(manual ALL DEPENDS agenttap.1)
  install(FILES ${PROJECT_BINARY_DIR}/agenttap.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 OPTIONAL)
endif()

# Only the package writes outside the prefix.
install(FILES deploy/agenttap.yaml DESTINATION /etc/agenttap COMPONENT system EXCLUDE_FROM_ALL)
install(DIRECTORY DESTINATION /etc/agenttap/rules.d COMPONENT system EXCLUDE_FROM_ALL)
install(FILES deploy/logrotate DESTINATION /etc/logrotate.d RENAME agenttap
        COMPONENT system EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL program system)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_CONTACT "The agenttap project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "network sensor that finds AI coding agents")
set(CPACK_PACKAGE_DESCRIPTION "Reads a span port or capture files, joins traffic to LLM providers with
endpoint telemetry, and sends one alert for each stage of an agent's session.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libcurl is loaded at run time, so dpkg-shlibdeps does not see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libcurl4 | libcurl3-gnutls, ca-certificates, passwd, init-system-helpers")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "redis-server, logrotate")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
foreach(name conffiles postinst prerm postrm)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/deploy/debian/${name})
endforeach()
include(CPack)
