"""The work done on one recording, kept in a versioned JSON file beside it."""

from twovox.models.project.file import SUFFIX, ProjectFile, load_project, save_project
from twovox.models.project.work import Project

__all__ = ["SUFFIX", "Project", "ProjectFile", "load_project", "save_project"]
