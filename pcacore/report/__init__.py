"""The report: sections of plain blocks, drawn from saved results, and rendered as HTML, Word or PDF."""
