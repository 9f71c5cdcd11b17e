"""Speakers: the library, the methods that name them, corrections, exports and whole folders."""

from twovox.models import batch, edits, export, pipeline, project
from twovox.models.diarization.channels import identify_channels
from twovox.models.enrollment.takes import (
    Enrollment,
    enroll,
    enroll_folders,
    enroll_labels,
    solo_speech,
)
from twovox.models.identification import TooLittleSpeech, diarize, identify
from twovox.models.library import Library, LibraryError, Speaker, Take
from twovox.models.methods import METHODS
from twovox.models.results import Diarization, Identification, Match, Options, Talker
from twovox.models.statistics import TalkerStatistics, talker_statistics

__all__ = [
    "METHODS",
    "Diarization",
    "Enrollment",
    "Identification",
    "Library",
    "LibraryError",
    "Match",
    "Options",
    "Speaker",
    "Take",
    "Talker",
    "TalkerStatistics",
    "TooLittleSpeech",
    "batch",
    "diarize",
    "edits",
    "enroll",
    "enroll_folders",
    "enroll_labels",
    "export",
    "identify",
    "identify_channels",
    "pipeline",
    "project",
    "solo_speech",
    "talker_statistics",
]
