#!/bin/sh
# Unpacks Debian's packages of CPython 3.14's tests as FOLDER/test, and changes nothing else on the machine.
# Usage: fetch.sh FOLDER
set -eu

SUITE=testing

command -v apt-get >/dev/null || { echo "CPython's tests come from Debian: copy Lib/test of CPython 3.14 to $1/test." >&2; exit 1; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/lists"
# shellcheck disable=SC2016 # apt expands it.
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m1 '/debian/$')
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $SUITE main" >"$work/sources.list"
apt_get() {
    apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=- -o Dir::State::Lists="$work/lists" \
        -o Dir::Cache="$work" -o Acquire::Languages=none -o APT::Sandbox::User=root "$@"
}
apt_get update
# The second has `test.support`.
for package in libpython3.14-testsuite libpython3.14-stdlib; do
    (cd "$work" && apt_get download "$package/$SUITE" && dpkg-deb --extract "$package"_*.deb root)
done
mkdir -p "$1"
mv "$work/root/usr/lib/python3.14/test" "$1/test"
