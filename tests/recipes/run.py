"""Builds a project for each version that a package's recipe lists, which runs that recipe's test.

Usage: run.py HOST [NAME | NAME==VERSION]...
"""

import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

RECIPES = Path(__file__).resolve().parents[2] / "runtimes/python/recipes"


def builds(host, requirement):
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder) / "tool"
        subprocess.run([host, "new", project, "--lang=python"], check=True, capture_output=True)
        (project / "requirements.txt").write_text(requirement)
        built = subprocess.run([host, "build", project], text=True, stderr=subprocess.PIPE)
    # The program imports none of it, so a recipe that cannot be followed is only a warning.
    passes = built.returncode == 0 and "cannot be followed" not in built.stderr
    print(f"{requirement}: {'ok' if passes else built.stderr}", flush=True)
    return passes


def main():
    host, *chosen = sys.argv[1:]
    results = [
        builds(host, f"{recipe.stem}=={version}")
        for recipe in sorted(RECIPES.glob("*.toml"))
        for version in tomllib.loads(recipe.read_text()).get("versions", [])
        if not chosen or {recipe.stem, f"{recipe.stem}=={version}"} & set(chosen)
    ]
    print(f"{sum(results)} passed, {results.count(False)} failed")
    sys.exit(not results or not all(results))


main()
