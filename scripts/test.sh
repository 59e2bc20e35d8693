#!/usr/bin/env bash
# Installs missing packages, builds in build/, and runs the tests. Arguments go to CTest.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname -- "$(readlink -f -- "$0")")/setup.sh"

install_packages "${test_packages[@]}"
configure build -DCMAKE_BUILD_TYPE=Release -DECOTONE_TESTS=ON
build build
# Khronos's checker of glTF files.
if [[ ! -d $root/build/validator/node_modules/gltf-validator ]]; then
    npm install --prefix "$root/build/validator" --no-save --no-package-lock --ignore-scripts \
        --no-audit --no-fund gltf-validator@2.0.0-dev.3.10 >&2
fi
if [[ -z ${ECOTONE_TEST_DATA:-} ]]; then
    echo "note: ECOTONE_TEST_DATA is unset, so the tests on public data are skipped" >&2
fi
run_tests build "$@"
