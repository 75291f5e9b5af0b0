include: "workflow/Snakefile"


rule all:
    input:
        rules.reports.input,
    localrule: True
