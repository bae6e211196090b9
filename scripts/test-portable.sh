#!/bin/sh
# Runs the tests that are meant for every system. They need only Rust with both WASI targets, Go and `sh`.
set -eu
cd "$(dirname "$0")/.."

# Both run whatever the other shows. The end-to-end tests build the host, which some unit tests start.
status=0
cargo test --locked --test e2e -- --skip python_ \
    anna_input:: bad_guests:: commands::call:: commands::inspect:: commands::storage:: credentials:: \
    file_transport:: gate:: interleaving:: launch:: lifecycle:: modes:: module_files:: network:: \
    connector:: cleaners:: \
    reverse_calls:: several_modules:: swap:: unnamed_calls:: update:: || status=$?
cargo test --locked --lib || status=$?
exit $status
