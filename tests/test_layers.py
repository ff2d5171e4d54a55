"""Imports run one way, in the order that docs/architecture.md gives."""

import ast
import re
import subprocess
import sys

from tests.support import ROOT

GUIDE = (ROOT / "docs" / "architecture.md").read_text("utf-8")
LAYERS = [
    name
    for cell in re.findall(r"(?m)^\| (`[^|]+) \|", GUIDE.partition("## Layers")[2].partition("\n## ")[0])
    for name in re.findall(r"`(\w+)", cell)
]


def imports_in(node):
    """The parts of the package that `node` imports when it runs."""
    if isinstance(node, ast.ImportFrom) and node.module.startswith("mirrorbot."):
        yield node.module.split(".")[1]
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports_in(child)


def test_each_part_imports_only_those_below_it():
    upward = []
    for file in (ROOT / "mirrorbot").rglob("*.py"):
        part = file.relative_to(ROOT).parts[1].removesuffix(".py")
        allowed = LAYERS if part.startswith("__") else LAYERS[LAYERS.index(part) :]
        upward += [(file, name) for name in imports_in(ast.parse(file.read_bytes())) if name not in allowed]
    assert upward == []


def test_the_lower_layers_do_without_scrapy():
    program = """
import importlib, pkgutil, sys
for name in ("job", "policy", "links", "store", "outputs"):
    package = importlib.import_module(f"mirrorbot.{name}")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
print("scrapy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).strip() == "False"
