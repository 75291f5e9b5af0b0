"""The messages in the source. `make messages` brings the Chinese catalog in line with them."""

from pathlib import Path

from babel.messages import Catalog, pofile
from babel.messages.extract import extract_from_dir

PACKAGE = Path(__file__).parent.parent / "pcacore"
CHINESE = PACKAGE / "locale/zh.po"


def in_source():
    methods = [("**.py", "python"), ("**/templates/*.html", "jinja2.ext:babel_extract")]
    catalog = Catalog()
    for _file, _line, message, _comments, _context in extract_from_dir(
        PACKAGE, methods, keywords={"_": None, "n_": (1, 2)}
    ):
        catalog.add(message)
    return catalog


def chinese():
    with CHINESE.open("rb") as file:
        return pofile.read_po(file, locale="zh")


if __name__ == "__main__":
    catalog = chinese()
    catalog.update(in_source(), no_fuzzy_matching=True, update_creation_date=False)
    for message in catalog:
        message.flags.clear()
    with CHINESE.open("wb") as file:
        pofile.write_po(file, catalog, width=0, ignore_obsolete=True)
