"""Takes a screenshot of a page, with Playwright and the Chromium on PATH.

emoberta-cnn predict examples/chats.csv -o page.html
python benchmarks/picture.py page.html page.png --address view=overview
"""

import argparse
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("page", type=Path)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--address", default="", help="the view: what follows # in the page's address")
    parser.add_argument("--size", nargs=2, type=int, default=[1280, 760], metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--scale", type=float, default=1, help="pixels in the picture for each of the page's")
    parser.add_argument("--dark", action="store_true")
    args = parser.parse_args()
    if not (chromium := shutil.which("chromium")):
        parser.error("there is no chromium on PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": args.size[0], "height": args.size[1]},
            device_scale_factor=args.scale,
            color_scheme="dark" if args.dark else "light",
        )
        page.goto(f"{args.page.resolve().as_uri()}#{args.address}")
        page.screenshot(path=args.picture)


if __name__ == "__main__":
    main()
