"""The identification methods, by the names that the command line and the window use."""

from twovox.models.methods.auto import AutoMethod
from twovox.models.methods.papers.gtf_ica import GtfIcaMethod
from twovox.models.methods.papers.mfcc import MfccMethod
from twovox.models.methods.papers.usable_mfcc import UsableMfccMethod
from twovox.models.methods.protocol import Method

METHODS: dict[str, Method] = {
    "auto": AutoMethod(),
    "usable-mfcc": UsableMfccMethod(),
    "gtf-ica": GtfIcaMethod(),
    "mfcc": MfccMethod(),
}
