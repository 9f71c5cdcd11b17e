"""Installs the folders at the top of the repository under one import name."""

from setuptools import find_packages, setup

FOLDERS = ["assets", "cli", "dsp", "gui", "models"]
found = find_packages(include=[*FOLDERS, *(f"{folder}.*" for folder in FOLDERS)])

setup(
    packages=["twovox", *(f"twovox.{package}" for package in found)],
    package_dir={"twovox": "src/twovox"} | {f"twovox.{folder}": folder for folder in FOLDERS},
)
