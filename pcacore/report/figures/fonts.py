"""A font for Chinese in PNG files, which unlike SVG must carry their own glyphs."""

import re
import sys
from functools import cache

from matplotlib import font_manager

from pcacore.support.errors import UserError
from pcacore.support.i18n import _, paragraph

# Han characters, kana, Hangul and full-width signs, none of which matplotlib's own font has.
EAST_ASIAN = re.compile("[\u2e80-\u9fff\uac00-\ud7af\uff00-\uffef]")
FAMILIES = (
    "Microsoft YaHei",
    "PingFang SC",
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "Noto Sans CJK JP",  # how the same collection of fonts may be listed
    "Hiragino Sans GB",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "SimHei",
    "SimSun",
    "Heiti SC",
    "Arial Unicode MS",
    "Droid Sans Fallback",
)


@cache
def chinese_font() -> str:
    """The first of the known families that is installed."""
    manager = font_manager.fontManager
    if not {font.name for font in manager.ttflist} & set(FAMILIES):
        # Matplotlib keeps its list of fonts for good, so it would miss the one that the user has just installed.
        manager.ttflist = font_manager.FontManager().ttflist
    installed = {font.name for font in manager.ttflist}
    for family in FAMILIES:
        if family in installed:
            return family
    how = {
        "win32": _("In Settings, under Optional features, add Chinese (Simplified) Supplemental Fonts."),
        "darwin": _("In Font Book, enable or download PingFang SC."),
    }.get(sys.platform, _("Install Noto Sans CJK (on Debian or Ubuntu: `sudo apt install fonts-noto-cjk`)."))
    problem = _("Pictures with Chinese text need a Chinese font, and none is installed.")
    raise UserError(paragraph([problem, how, _("Or remove figures and docx from `export`.")]))
