"""The results as files: each table is defined once, and written as CSV or into a workbook."""
