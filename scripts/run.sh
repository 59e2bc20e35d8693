#!/usr/bin/env bash
# Installs missing packages, builds in build/, and runs `ecotone generate` with the arguments given.
# With none, it writes the continent to out/continent in the working folder.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname -- "$(readlink -f -- "$0")")/setup.sh"

install_packages "${build_packages[@]}"
options=(-DCMAKE_BUILD_TYPE=Release)
# The tests need more packages, so they are left out unless the folder is set up for them already.
if [[ ! -e $root/build/CMakeCache.txt ]]; then
    options+=(-DECOTONE_TESTS=OFF)
fi
configure build "${options[@]}"
build build --target ecotone_command plugins
exec "$root/build/bin/ecotone" generate "$@"
