#!/usr/bin/env bash
# Runs a Windows program under Wine, in the folder that WINEPREFIX names: wine.sh PROGRAM
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
export WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
system=${WINEPREFIX:?}/drive_c/windows/system32

[ -d "$system" ] || wine wineboot --init </dev/null >&2
if [ ! -e "$system/bcryptprimitives.dll" ]; then
  python3 -m ziglang cc -target x86_64-windows-gnu -shared -s "$here/bcryptprimitives.c" -ladvapi32 \
    -o "$system/bcryptprimitives.dll" </dev/null >&2
fi
exec wine "$@"
