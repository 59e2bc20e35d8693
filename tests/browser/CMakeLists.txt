# Needs Node.js and Chromium on the PATH, and the driver that scripts/test.sh installs.
add_test(NAME browser_viewer COMMAND node --test-reporter=spec viewer.test.cjs
         WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(browser_viewer PROPERTIES ENVIRONMENT "ECOTONE_BUILD=${PROJECT_BINARY_DIR}"
                     COST 900 TIMEOUT 240 LABELS long)
