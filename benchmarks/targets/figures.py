"""Make the manual's pictures: `python -m benchmarks.targets.figures [gifs] [results]`.

`results` copies the figures that `regretgym run NAME` wrote under `runs/`.
"""

import sys
from pathlib import Path

from PIL import Image, ImageSequence

from regretgym.experiments.cli.app import app

ROOT = Path(__file__).parent.parent.parent
IMAGES = ROOT / "docs" / "images"
# The arguments of `regretgym watch`.
GIFS = {
    "river-swim": "RiverSwim-v0 rlsvi --values --episodes 100 --show 2",
    "deep-sea": "DeepSea-v0 rlsvi --episodes 150 --show 5",
    "low-rank": "LowRank-v0 optlsvi --values --episodes 100 --show 2",
    "metric": "Ambulance-v0 adopt-ql --values --episodes 20000 --show 8",
    "lqr": "LQR-v0 lqr-ts --values --episodes 100 --show 2",
    "mountain-car": "MountainCar-v0 optimal --values --episodes 1 --show 1",
}


def gifs() -> None:
    for name, arguments in GIFS.items():
        path = IMAGES / f"{name}.gif"
        app(["watch", *arguments.split(), "--gif", str(path)], standalone_mode=False)
        _shrink(path)


def results() -> None:
    for experiment in sorted((ROOT / "assets" / "experiments").glob("*.toml")):
        folder = Path("runs", experiment.stem)
        drawn = next(
            path for path in (folder / "sweep.png", folder / "regret.png") if path.exists()
        )
        picture = Image.open(drawn).convert("RGB")
        picture.thumbnail((900, 900), Image.Resampling.LANCZOS)
        small = picture.quantize(128, dither=Image.Dither.NONE)
        small.save(IMAGES / f"result-{experiment.stem}.png", optimize=True)


def _shrink(path: Path) -> None:
    """With one palette for all frames, a GIF stores only what changes."""
    with Image.open(path) as gif:
        shown = [
            (each.convert("RGB"), each.info["duration"]) for each in ImageSequence.Iterator(gif)
        ]
    width, height = shown[0][0].size
    sheet = Image.new("RGB", (width, 3 * height))
    for place, index in enumerate((0, len(shown) // 2, -1)):
        sheet.paste(shown[index][0], (0, place * height))
    palette = sheet.quantize(200, Image.Quantize.FASTOCTREE)
    first, *others = (
        frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame, _ in shown
    )
    first.save(
        path, save_all=True, append_images=others, duration=[time for _, time in shown], loop=0
    )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("gifs", "results"):
        {"gifs": gifs, "results": results}[part]()
