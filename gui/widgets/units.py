"""Times and counts in words."""


def clock(seconds: float, decimals: int = 2) -> str:
    """Return ``2.31 s`` within the first minute, then ``1:02.31`` and ``1:00:02.31``."""
    minutes, rest = divmod(round(seconds, decimals), 60)
    if not minutes:
        return f"{rest:.{decimals}f} s"
    hours, minutes = divmod(int(minutes), 60)
    head = f"{hours}:{minutes:02}" if hours else str(minutes)
    return f"{head}:{rest:0{decimals + 3 if decimals else 2}.{decimals}f}"


def duration(seconds: float) -> str:
    """Return a length of time to about three figures: ``1.80 s``, ``24.0 s``, ``3 min 5 s``."""
    if seconds < 60:
        return f"{seconds:.{2 if seconds < 10 else 1}f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def percent(probability: float) -> str:
    """Return a probability in percent. A match is evidence, so it never reads 100%."""
    return ">99%" if probability >= 0.995 else f"{probability:.0%}"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
