"""The report in a real browser, in both languages, and its Word, Excel, PDF and figure files."""

import re
import shutil
import string
import subprocess
import sys
import zipfile
from urllib.parse import unquote

import catalog
import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import DATA, ROOT, Project, chromium, factor_table, fit, load_csv, need
from matplotlib import font_manager
from PIL import Image

from pcacore import UserError
from pcacore.report import pdf
from pcacore.report.blocks import Column, Table
from pcacore.report.figures import fonts
from pcacore.report.figures.names import shortened
from pcacore.report.markup import prose
from pcacore.report.sections import build_report
from pcacore.support.i18n import in_language
from pcacore.wording import numbers
from pcacore.wording.tables import title

KINDS = ["wine", "spectra", "matrix", "monitoring", "long"]
PAGES = [f"{kind}-{language}" for kind in KINDS for language in ("en", "zh")]
CHINESE = factor_table(210, 5).rename(
    columns=dict(zip(factor_table(1, 5), ["铜", "锌", "铅", "镉", "汞"], strict=True))
)


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("pages"))
    long = factor_table(25, 9).rename(index="a_sample_with_a_very_long_name_that_{}".format)
    long = long.rename(columns="the_concentration_of_the_compound_no_{}".format).assign(site=np.arange(25) % 4)
    long.iloc[3, 2] = np.nan
    spectra = factor_table(30, 300).set_axis(range(900, 1500, 2), axis="columns")
    starter = ROOT / "pcacore/starter/data"
    project.publish("line1", data=str(starter / "line1.csv"))
    cases = {
        "wine": {"data": str(DATA / "wine.csv"), "ranking": {}, "rotation": "varimax", "exclude": {"W122": "#1"}},
        "spectra": {"table": spectra, "transform": ["snv"]},
        "matrix": {"table": factor_table(50, 6).corr(), "read": {"matrix": "correlation", "n": 50}},
        "monitoring": {"data": str(starter / "week12.csv"), "model": "reports/line1/v001"},
        "long": {"table": long, "missing": "impute"},
    }
    return {name: project.publish(name, language=name[-2:], **cases[name[:-3]]) / "report.html" for name in PAGES}


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.slow
def test_the_page_fits_the_screen_the_phone_and_the_paper(pages, visit, name):
    page = visit(pages[name])
    box = page.locator(".answer").bounding_box()
    assert box["y"] + box["height"] <= 800
    links = page.eval_on_selector_all(
        "a[href]:not([href^='#'], [href$='index.html'])", "links => links.map(link => link.getAttribute('href'))"
    )
    assert links and all((pages[name].parent / unquote(link)).is_file() for link in links)
    identifiers = page.eval_on_selector_all("[id]", "all => all.map(one => one.id)")
    assert len(set(identifiers)) == len(identifiers)
    assert pages[name].stat().st_size < 3_000_000
    page.eval_on_selector_all("details", "all => all.forEach(one => { one.open = true; })")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.set_viewport_size({"width": 680, "height": 800})  # A4 less its margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 680


@pytest.mark.parametrize("name", ["wine-en", "wine-zh"])
def test_hover_sort_and_copy(pages, visit, name):
    page = visit(pages[name], permissions=["clipboard-read", "clipboard-write"])
    first_point = page.locator("#answer svg g[clip-path] use").first.bounding_box()
    page.mouse.move(first_point["x"] + first_point["width"] / 2, first_point["y"] + first_point["height"] / 2)
    assert page.locator(".tip").inner_text() == "W001"
    table = page.locator(".table", has=page.locator("a[href='autoscale/loadings.csv']"))
    table.locator("th button").nth(1).press("Space")
    expected = load_csv(pages[name].parent / "autoscale/loadings.csv").sort_values("PC1")
    assert table.locator("td:first-child").all_inner_texts() == list(expected.index)
    table.locator(".note button").click()
    rows = [line.split("\t") for line in page.evaluate("navigator.clipboard.readText()").splitlines()[1:]]
    assert [(row[0], float(row[1])) for row in rows] == list(expected["PC1"].round(3).items())


@pytest.mark.parametrize("name", ["wine-en", "wine-zh"])
def test_everything_is_readable_without_scripts(pages, visit, name):
    with_scripts, without = visit(pages[name]), visit(pages[name], java_script_enabled=False)
    without.locator("#samples summary").first.click()
    assert without.locator("#samples td", has_text="W178").first.is_visible()
    for selector in ("td", "figure svg", "h2", "figcaption"):
        assert without.locator(selector).count() == with_scripts.locator(selector).count() > 5


@pytest.mark.parametrize("name", ["long-en", "long-zh", "wine-en"])
def test_labels_do_not_pile_up(pages, visit, name):
    overlapping = """svgs => svgs.flatMap(svg => {
        const texts = [...svg.querySelectorAll('text')].map(t => [t.textContent, t.getBoundingClientRect()]);
        return texts.flatMap(([a, p], i) => texts.slice(0, i).filter(([, q]) =>
            Math.min(p.right, q.right) - Math.max(p.left, q.left) > 2 &&
            Math.min(p.bottom, q.bottom) - Math.max(p.top, q.top) > 4).map(([b]) => a + ' | ' + b));
    })"""
    assert visit(pages[name]).eval_on_selector_all("figure svg", overlapping) == []


@pytest.mark.parametrize("kind", KINDS)
def test_a_chinese_report_holds_no_english_sentence(pages, kind):
    page = re.sub(r"<(style|script|pre|code)\b.*?</\1>", "", pages[f"{kind}-zh"].read_text("utf-8"), flags=re.DOTALL)
    text = re.sub("<[^>]+>", "\n", page)
    assert not re.findall(r"\b(?:the|of|and|is|are|with|samples?|Figure|Table)\b", text.replace(">sample<", ""))


def placeholders(text):
    return {(name, spec) for _literal, name, spec, _conversion in string.Formatter().parse(text) if name}


def test_every_message_is_translated_and_keeps_its_placeholders():
    chinese, messages = catalog.chinese(), [message for message in catalog.in_source() if message.id]
    assert len(chinese) == len(messages), "run `make messages`"
    for message in messages:
        english, entry = (message.id[1] if message.pluralizable else message.id), chinese.get(message.id)
        assert entry and not entry.fuzzy, english
        translated = entry.string[0] if message.pluralizable else entry.string
        # Chinese counts a list by its total, where English counts what is hidden.
        wanted = placeholders(english.replace("{hidden:", "{total:") if "{total:" in translated else english)
        assert translated and placeholders(translated) == wanted, english
        assert english.endswith(".") == translated.endswith("。"), english


def test_chinese_names_bring_chinese_messages(project):
    project.analysis("好", CHINESE)
    project.analysis("坏", CHINESE[:2])
    output = project.pcacore("run", status=2)
    assert "主成分" in output and not re.search(r"\b(samples|failed|settings|Report)\b", output)


def test_a_long_table_is_cut_and_a_large_plot_is_a_picture():
    results = fit(factor_table(6000, 4))
    report = build_report(results)
    tables = [block for section in report.sections for block in section.blocks if isinstance(block, Table)]
    (scores,) = (table for table in tables if table.csv == "autoscale/scores.csv")
    assert scores.height == 30 and "Showing 30 of 6,000" in scores.note
    assert set(results.names(results.samples.flagged)) <= set(scores.columns[0].cells)
    assert "<image" in report.lead_figure.svg and len(report.lead_figure.hover) <= 20


def test_a_backtick_for_an_apostrophe_is_no_markup():
    assert (
        prose("Farmer`s age and Farmer`s income: `exclude`") == "Farmer`s age and Farmer`s income: <code>exclude</code>"
    )


def test_panels_keep_every_column_and_every_pair():
    columns = [Column(f"c{index}", ["-12345.67890"]) for index in range(22)]
    panels = Table("wide", columns, paired_from=2).panels()
    assert [column for panel in panels for column in panel[1:]] == columns[1:]
    assert len(panels) > 1 and all(int(panel[-1].heading[1:]) % 2 for panel in panels)


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([155.58761, -0.0000001], ["155.5876", "0.0000"]),
        ([1.5e-9, 2e-10], ["1.5000e-09", "2.0000e-10"]),
        ([1.2345e12, np.nan], ["1.2345e+12", "–"]),
        ([0.00123, 0.00045], ["0.001230", "0.000450"]),
    ],
)
def test_a_column_of_numbers(values, shown):
    assert numbers.column(values) == shown


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["Cu (mg/L)", "Zn (mg/L)"], ["Cu (mg/L)", "Zn (mg/L)"]),
        (["医疗保健支出（元/人）", "卫生院（个）"], ["医疗保健支出", "卫生院（个）"]),
        (["Treatment dose 0.5 mg/kg", "Treatment dose 0.25 mg/kg"], ["…0.5 mg/kg", "…0.25 mg/kg"]),
        (["In the freezer at -20 C", "In the freezer at -80 C"], ["…-20 C", "…-80 C"]),
        (["the_river_at_the_bridge_01", "the_river_at_the_bridge_02"], ["…01", "…02"]),
        (["a_very_long_name (mg)", "a_very_long_name (g)"], ["…(mg)", "…(g)"]),
        (["Treatment_low_dose_week_12", "Treatment_high_dose_week_12", "None"], ["…low…", "…high…", "None"]),
        (["abcdefghijklmnopqrstuvwxyz"], ["abcdefghi…stuvwxyz"]),
    ],
)
def test_names_in_a_figure_keep_what_tells_them_apart(names, labels):
    assert shortened(names, 18) == labels


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    need({font.name for font in font_manager.FontManager().ttflist} & set(fonts.FAMILIES), "a Chinese font")
    return Project(tmp_path_factory.mktemp("office")).publish(
        "金属", CHINESE, ranking={}, export=["xlsx", "docx", "figures"]
    )


def test_the_workbook_equals_the_csv_files(office):
    book, paths = (
        openpyxl.load_workbook(office / "tables.xlsx"),
        list(office.glob("[!i]*/*.csv")) + list(office.glob("*.csv")),
    )
    assert len(book.sheetnames) == len(paths) + 1
    assert next(book["总方差解释（标准化）"].values) == ("主成分", "特征值", "方差贡献率（%）", "累计方差贡献率（%）")
    for path in paths:
        with in_language("zh"):
            _header, *rows = book[title(path.relative_to(office).with_suffix("").as_posix())].values
        table = load_csv(path).reset_index()
        sheet = pd.DataFrame(rows, columns=table.columns)
        pd.testing.assert_frame_equal(sheet, table, rtol=1e-15, atol=0, check_dtype=False)


@pytest.mark.parametrize(
    ("language", "sheet", "first"), [("en", "correlation", "variable"), ("zh", "相关系数矩阵", "变量")]
)
def test_the_workbook_translates_its_own_headings_and_none_of_the_users(project, language, sheet, first):
    table = factor_table(30, 4).set_axis(["score", "weight", "value", "share"], axis="columns")
    table = table.assign(city=list("abcdefghij") * 3, year=np.repeat([2019, 2020, 2021], 10)).reset_index(drop=True)
    everything = {"rotation": "promax", "components": 2, "ranking": {"by": "year"}, "missing": "impute"}
    table.loc[3, "value"] = np.nan
    version = project.publish("a", table, language=language, export=["xlsx", "data_with_scores"], **everything)
    assert next(openpyxl.load_workbook(version / "tables.xlsx")[sheet].values) == (first, *table.columns[:4])


def test_the_word_file_is_editable_and_holds_the_whole_ranking(office):
    word = docx.Document(office / "report.docx")
    text = "\n".join(paragraph.text for paragraph in word.paragraphs)
    assert all(term in text for term in ("KMO", "贡献率", "成分矩阵", "PC1 =", "反算"))
    assert 211 in [len(table.rows) for table in word.tables]
    assert len(word.inline_shapes) == len(list(office.glob("figures/*.png")))
    xml = zipfile.ZipFile(office / "report.docx").read("word/document.xml").decode()
    assert "w:insideH" not in xml and "w:insideV" not in xml and "<w:left w:val" not in xml


@pytest.mark.parametrize("name", ["report.docx", "tables.xlsx"])
@pytest.mark.slow
def test_libreoffice_opens_it(office, tmp_path, name):
    command = [need(shutil.which("soffice"), "LibreOffice"), f"-env:UserInstallation={tmp_path.as_uri()}", "--headless"]
    subprocess.run([*command, "--convert-to", "html", "--outdir", tmp_path, office / name], check=True)
    assert "S209" in (tmp_path / name).with_suffix(".html").read_text("utf-8")


def test_figures_are_svg_and_300_dpi_png(office):
    assert {path.stem for path in office.glob("figures/*.svg")} == {path.stem for path in office.glob("figures/*.png")}
    assert round(Image.open(office / "figures/loadings.png").info["dpi"][0]) == 300
    assert ">镉</text>" in (office / "figures/loadings.svg").read_text("utf-8")


def test_without_a_chinese_font_no_boxes_are_drawn(project, monkeypatch):
    monkeypatch.setattr(fonts, "FAMILIES", ("No Such Font",))
    fonts.chinese_font.cache_clear()
    with pytest.raises(UserError, match="可选功能" if sys.platform == "win32" else "fonts-noto-cjk"):
        project.publish("a", CHINESE[:20], export=["figures"])
    assert project.publish("a").name == "v001"


def test_with_all_tables_the_pdf_has_every_row_and_a_footer_on_every_page(project):
    chromium()
    version = project.publish("a", factor_table(40, 4), export=["pdf", "all_tables"])
    text = subprocess.check_output(
        [need(shutil.which("pdftotext"), "pdftotext"), version / "report.pdf", "-"], text=True
    )
    sheets = text.split("\f")[:-1]
    assert all(f"page {n} of {len(sheets)}" in sheet and "a-v001-" in sheet for n, sheet in enumerate(sheets, 1))
    assert text.count("S39") >= 6 and b"file:" not in (version / "report.pdf").read_bytes()


def test_wine_prints_on_twelve_pages_with_its_eigenvalues_early(project):
    chromium()
    version = project.publish("wine", data=str(DATA / "wine.csv"), export=["pdf"])
    command = [need(shutil.which("pdftotext"), "pdftotext"), version / "report.pdf", "-"]
    sheets = subprocess.check_output(command, text=True).split("\f")[:-1]
    assert len(sheets) <= 12 and "4.70585" in "".join(sheets[:4]) and "SHA-256" in "".join(sheets)


def test_without_a_browser_no_work_starts(project):
    project.analysis("a", factor_table(10, 3), export=["pdf"])
    need(not any(map(shutil.which, pdf.INSTALLED)), "a system whose browsers are on the PATH")
    assert "needs Chromium, Chrome or Edge" in project.pcacore("run", status=2, PATH=str(project.folder))
    assert not (project / "work/a/ingest").exists()
