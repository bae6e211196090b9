#!/usr/bin/env bash
# Shows a real invoke, and then the tool being swapped under the running host.
# Usage: demo.sh HOST_BINARY
set -euo pipefail

host=$PWD/$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=$PWD/target/demo EXECUTA_WASM_STATE_DIR=$work/state EXECUTA_WASM_CACHE_DIR=$work/cache
cp -R examples/plain-rust "$work/tool"
cd "$work/tool"

invoke() {
    local bill='{"currency":"EUR","cents":4250,"people":["Ada","Grace"],"tip_percent":10}'
    local request='{"jsonrpc":"2.0","id":'$1',"method":"invoke","params":{"tool":"split_bill","arguments":'$bill'}}'
    echo "Anna -> $request"
    echo "$request" >&3
    read -r response <&4
    echo "Anna <- $response"
    [[ $response == *"$2"* ]]
}

echo '== Build examples/plain-rust, and start the host as Anna would'
"$host" build
mkfifo "$work"/{in,out,log}
"$host" run <"$work/in" >"$work/out" 2>"$work/log" &
exec 3>"$work/in" 4<"$work/out" 5<"$work/log"
invoke 1 '"pays":'

echo '== Change the source and build again, with the host still running'
sed -i.old 's/"pays"/"owes"/; s/"1.0.0"/"1.1.0"/' src/main.rs
"$host" build
read -r logged <&5
echo "$logged"
invoke 2 '"owes":'

exec 3>&-
wait
