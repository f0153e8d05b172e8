#!/usr/bin/env bash
# Runs a command beside a private Ollama server on loopback that has SmolLM2.
#
#   .ci/ollama.sh COMMAND [ARGUMENT...]     for example: .ci/ollama.sh .venv/bin/pytest -m ollama
#
# The command gets OLLAMA_HOST and TALLGRASS_TEST_MODEL. The server stops when it ends.
# The first use installs Ollama (conda-forge's CPU build, with micromamba) and imports the models.
#
#   SMOLLM2_SIZES     any of "135M 360M 1.7B" (default 135M); they become smollm2:135m and so on
#   OLLAMA_PORT       default 11435, so that a server of your own on 11434 is left alone
#   TALLGRASS_CACHE   where it all goes (default ~/.cache/tallgrass)
set -euo pipefail

[ $# -gt 0 ] || { sed -n '2,11s/^# \?//p' "$0" >&2; exit 2; }

cache="${TALLGRASS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tallgrass}/ollama"
ollama="$cache/env/bin/ollama"
export OLLAMA_HOST="127.0.0.1:${OLLAMA_PORT:-11435}" OLLAMA_MODELS="$cache/models" OLLAMA_NO_CLOUD=1
export OLLAMA_FLASH_ATTENTION=0  # on a CPU, prompts are read a quarter faster without it

fail() { echo "ollama.sh: $*" >&2; exit 2; }
answers() { curl -fs --noproxy '*' --max-time 2 "http://$OLLAMA_HOST/api/version" >/dev/null; }

import_model() {
    local size=$1 name=$2 source="$cache/SmolLM2-$1" file
    mkdir -p "$source"
    for file in config.json tokenizer.json tokenizer_config.json special_tokens_map.json model.safetensors; do
        curl -fsSL --retry 3 -o "$source/$file" \
            "${HF_ENDPOINT:-https://huggingface.co}/HuggingFaceTB/SmolLM2-$size-Instruct/resolve/main/$file"
    done
    cat >"$source/Modelfile" <<'END'
FROM .
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
END
    # Threads that share a core with the emulator wait on each other, and a reply takes many times as long.
    echo "PARAMETER num_thread $(($(nproc) > 1 ? $(nproc) - 1 : 1))" >>"$source/Modelfile"
    (cd "$source" && "$ollama" create "$name" --quantize q8_0 >"$cache/create.log" 2>&1) ||
        fail "could not import $name: see $cache/create.log"
    rm -r "$source"
}

mkdir -p "$OLLAMA_MODELS"
if [ ! -x "$ollama" ]; then
    command -v micromamba >/dev/null || fail "micromamba is needed to install Ollama"
    micromamba create --yes --quiet --prefix "$cache/env" --channel conda-forge 'ollama=0.24.0=cpu*' >&2
fi

! answers || fail "$OLLAMA_HOST is in use: set OLLAMA_PORT to a free port"
# Ollama keeps a key under HOME.
HOME="$cache" "$ollama" serve >"$cache/server.log" 2>&1 &
server=$!
trap 'kill "$server" 2>/dev/null && wait "$server" || true' EXIT
for _ in $(seq 120); do
    answers && break
    kill -0 "$server" 2>/dev/null || break
    sleep 0.5
done
answers || fail "the server did not start: see $cache/server.log"

for size in ${SMOLLM2_SIZES:-135M}; do
    name="smollm2:$(echo "$size" | tr '[:upper:]' '[:lower:]')"
    "$ollama" show "$name" >/dev/null 2>&1 || import_model "$size" "$name"
    export TALLGRASS_TEST_MODEL="${TALLGRASS_TEST_MODEL:-$name}"
done

"$@"
