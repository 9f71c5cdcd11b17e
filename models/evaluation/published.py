"""The figures that Zhang and Abdulla print in their tables 1 to 3."""

from twovox.models.evaluation.report import Table

CASES = ("factory", "destroyer", "both")
_SNRS = (20, 10, 5)
_COLUMNS = ("GTF-ICA", "GTF-ICA (CMS)", "MFCC", "MFCC (CMS)")
_OUR_NAMES = ("gtf-ica-literal", "gtf-ica-literal+cms", "mfcc-24", "mfcc-24+cms")
_CLEAN = 96.81
_RIGHT = {
    ("dry", "factory"): (
        (76.60, 79.79, 65.43, 75.53),
        (48.49, 54.26, 36.70, 47.87),
        (31.91, 37.17, 11.17, 21.81),
    ),
    ("dry", "destroyer"): (
        (75.53, 77.13, 65.96, 72.34),
        (50.53, 56.91, 21.81, 24.47),
        (39.89, 48.40, 12.77, 18.61),
    ),
    ("dry", "both"): (
        (73.40, 75.53, 61.17, 70.21),
        (49.47, 52.13, 17.02, 24.47),
        (36.70, 47.87, 11.70, 22.34),
    ),
    ("office", "factory"): (
        (72.34, 75.53, 61.17, 70.74),
        (44.68, 48.94, 32.45, 42.02),
        (25.53, 30.32, 5.85, 12.77),
    ),
    ("office", "destroyer"): (
        (69.68, 75.00, 60.64, 68.62),
        (45.74, 51.60, 14.89, 20.21),
        (35.11, 40.43, 7.44, 12.23),
    ),
    ("office", "both"): (
        (68.62, 71.28, 55.85, 65.43),
        (43.62, 47.87, 13.30, 20.75),
        (34.57, 41.49, 6.91, 15.43),
    ),
}

SIMILARITY: Table = [
    ("Correlation", "2 s", "3 s", "4 s", "5 s"),
    ("GTF-ICA: same speaker", "0.7004", "0.8103", "0.8328", "0.8553"),
    ("GTF-ICA: other speaker", "0.4204", "0.4856", "0.5193", "0.5394"),
    ("GTF-ICA: ratio", "1.6660", "1.6687", "1.6037", "1.5857"),
    ("MFCC: same speaker", "0.6478", "0.8023", "0.8437", "0.8748"),
    ("MFCC: other speaker", "0.7583", "0.7732", "0.8274", "0.8489"),
    ("MFCC: ratio", "0.8543", "1.0376", "1.0197", "1.0305"),
]


def table(room: str) -> Table:
    clean = [["clean", *[f"{_CLEAN:.2f}"] * len(_COLUMNS)]] if room == "dry" else []
    noisy = [
        [f"{case}, {snr} dB", *(f"{value:.2f}" for value in values)]
        for case in CASES
        for snr, values in zip(_SNRS, _RIGHT[room, case], strict=True)
    ]
    return [["Condition", *_COLUMNS], *clean, *noisy]


def curves(room: str, case: str) -> dict[str, dict[float, float]]:
    """Return percent right by SNR, under the names of the methods that correspond."""
    columns = zip(*_RIGHT[room, case], strict=True)
    return {
        name: dict(zip(_SNRS, values, strict=True))
        for name, values in zip(_OUR_NAMES, columns, strict=True)
    }
