#!/usr/bin/env bash
# Installs missing packages, builds in build/, and runs the tests. Arguments go to CTest.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname -- "$(readlink -f -- "$0")")/setup.sh"

install_packages "${test_packages[@]}"
configure build -DCMAKE_BUILD_TYPE=Release -DECOTONE_TESTS=ON
build build
# Khronos's checker of glTF files.
install_node_packages validator gltf-validator@2.0.0-dev.3.10
install_node_packages browser "$browser_driver"
if [[ -z ${ECOTONE_TEST_DATA:-} ]]; then
    echo "note: ECOTONE_TEST_DATA is unset, so the tests on public data are skipped" >&2
fi
run_tests build "$@"
