"""Audio files as phones, cameras and editors write them."""

import av
import numpy as np


def encode(path, samples, rate, codec, *, container=None, video=False, bit_rate=96_000, **options):
    """Write (samples, 1 or 2) floats through FFmpeg, with a few black pictures if asked."""
    layout = "mono" if samples.shape[1] == 1 else "stereo"
    with av.open(str(path), "w", format=container, options=options) as file:
        pictures = file.add_stream("mpeg4", rate=1, width=32, height=32) if video else None
        sound = file.add_stream(codec, rate=48_000 if codec == "libopus" else rate, layout=layout)
        sound.codec_context.bit_rate = bit_rate
        if pictures:
            for _ in range(len(samples) // rate + 3):
                black = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8), format="rgb24")
                file.mux(pictures.encode(black))
            file.mux(pictures.encode(None))
        packed = np.ascontiguousarray(samples, np.float32).reshape(1, -1)
        frame = av.AudioFrame.from_ndarray(packed, format="flt", layout=layout)
        frame.sample_rate, frame.pts = rate, 0
        file.mux(sound.encode(frame))
        file.mux(sound.encode(None))
    return path
