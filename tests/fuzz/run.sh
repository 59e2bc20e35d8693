#!/usr/bin/env bash
# Fuzzes one reader under AddressSanitizer and UndefinedBehaviorSanitizer. It needs clang.
#     tests/fuzz/run.sh yaml|lua|heightmap [SECONDS]
# The inputs found so far, and any that fail, stay in build-fuzz/.
set -euo pipefail
cd "$(dirname -- "$0")/../.."
reader=${1:?name a reader: yaml, lua or heightmap}
corpus=build-fuzz/corpus/$reader

CC=clang cmake -S . -B build-fuzz -DECOTONE_FUZZ=ON -DECOTONE_SANITIZE=address,undefined \
    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG='-O1 -g1'
cmake --build build-fuzz --parallel "$(nproc)" --target "fuzz_$reader"

mkdir -p "$corpus"
# A corpus that was kept has the seeds already.
if [[ -z $(ls -A "$corpus") ]]; then
    if [[ $reader == heightmap ]]; then
        /usr/bin/python3 tests/fuzz/heightmaps.py "$corpus"
    else
        find data scripts tests/fuzz/seeds -name "*.$reader" \
            -exec cp --backup=numbered -t "$corpus" {} +
    fi
fi
nice "build-fuzz/tests/fuzz_$reader" "$corpus" -max_total_time="${2:-180}" -max_len=8192 \
    -timeout=120 -rss_limit_mb=4096 -artifact_prefix=build-fuzz/ -print_final_stats=1
