"""The default method: make the models match the scene, instead of cleaning the signal.

`passages` cuts speech into a few seconds at a time, `scene` rebuilds the likely speakers' models
in that noise, and `hearing` finds one or two voices in each passage, by `direction` or
`splitting`. It scores one voice by `mixtures` and two by `overlap`. `linking` joins the voices into
talkers, `naming` weighs each talker's evidence, and `turns` says when they speak.
"""

from twovox.models.methods.auto.linking import link_voiceprints
from twovox.models.methods.auto.method import AutoMethod

__all__ = ["AutoMethod", "link_voiceprints"]
