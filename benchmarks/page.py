"""How large the report's page is, and how soon its explorer answers."""

import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.harness import SNAKEMAKE, fresh_project, header, make_table, measure, row, scratch
from pcacore.report import pdf

# Until the frame after the one that shows the change.
MILLISECONDS = """async ([control, choice]) => {
    const select = document.getElementById(control), started = performance.now();
    select.selectedIndex = choice;
    select.dispatchEvent(new Event("change"));
    for (const frame of [1, 2]) await new Promise(requestAnimationFrame);
    return performance.now() - started;
}"""


def main() -> None:
    header("Table, with six groups", "Page, MB", "Other axes, s", "Colour by a variable, s", "Colour by group, s")
    with scratch() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=pdf.find_browser(), args=list(pdf.OFFLINE[1:]))
        for rows, columns in ((200, 15), (20_000, 20), (20_000, 50), (50_000, 20)):
            path = make_table(rows, columns, folder / "table.csv", seed=0)
            pd.read_csv(path).assign(site=[f"site {index % 6}" for index in range(rows)]).to_csv(path, index=False)
            measure(SNAKEMAKE, fresh_project(folder / "project", {"table": {"data": str(path)}}))
            report = folder / "project/reports/table/v001/report.html"
            page = browser.new_page()
            page.goto(report.as_uri() + "#explore")
            has_values = page.locator("#colour option").count() > 3
            changes = [("up", 2), ("colour", 3 if has_values else 1), ("colour", 2)]
            axes, by_variable, by_group = (page.evaluate(MILLISECONDS, change) / 1000 for change in changes)
            row(
                f"{rows:,} x {columns}", report.stat().st_size / 1e6, axes, by_variable if has_values else "-", by_group
            )
            page.close()


if __name__ == "__main__":
    main()
