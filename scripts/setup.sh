# shellcheck shell=bash
# The set-up that run.sh, test.sh and CI share. It is sourced, and leaves the working folder alone.

root=$(CDPATH='' cd -- "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")/.." && pwd)

build_packages=(gcc libc6-dev cmake ninja-build pkg-config liblua5.4-dev libyaml-dev libxxhash-dev
    libjansson-dev libpng-dev libstb-dev libdeflate-dev libmeshoptimizer-dev libcgif-dev
    libmicrohttpd-dev libarchive-dev libjs-leaflet)
# shellcheck disable=SC2034 # for the scripts that source this one
test_packages=("${build_packages[@]}" libcmocka-dev python3-numpy python3-pil npm python3-yaml
    python3-jsonschema locales gdal-bin pngcheck tiled chromium)
# shellcheck disable=SC2034
browser_driver=playwright-core@1.64.1

# A tool that came from elsewhere than its package will do.
is_installed() {
    command -v "$1" >/dev/null ||
        dpkg-query --show --showformat '${db:Status-Status}\n' "$1" 2>/dev/null |
        grep -x installed >/dev/null
}

# Installs those of the packages named that are missing.
install_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "note: without apt, install the equivalents of: $*" >&2
        return
    fi
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    if ((${#missing[@]} == 0)); then
        return
    fi
    if ((EUID != 0)); then
        as_root=(sudo)
        if ! command -v sudo >/dev/null; then
            echo "error: there is no sudo; as root, run: apt-get install ${missing[*]}" >&2
            return 1
        fi
    fi
    echo "Installing ${missing[*]}" >&2
    # One unreachable source need not matter: the install fails if it does.
    "${as_root[@]}" apt-get -qq update >&2 || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 \
        install --no-install-recommends "${missing[@]}" >&2
}

# install_node_packages FOLDER NAME@VERSION...: into build/FOLDER, unless just those are there.
install_node_packages() {
    local folder=$root/build/$1
    if [[ ! -f $folder/installed || $(<"$folder/installed") != "${*:2}" ]]; then
        npm install --prefix "$folder" --no-save --no-package-lock --ignore-scripts --no-audit \
            --no-fund "${@:2}" >&2 && echo "${*:2}" >"$folder/installed"
    fi
}

# configure FOLDER [CMAKE OPTION...]. A folder that is configured already keeps its generator.
configure() {
    CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$root/$1" --log-level=WARNING "${@:2}" >&2
}

# build FOLDER [BUILD OPTION...]
build() {
    cmake --build "$root/$1" --parallel "$(nproc)" "${@:2}" >&2
}

# run_tests FOLDER [CTEST OPTION...]
run_tests() {
    ctest --test-dir "$root/$1" --parallel "$(nproc)" --output-on-failure --no-tests=error \
        --timeout 240 "${@:2}"
}
