# Later steps have the higher priority, so that an analysis is finished before the next is begun.


rule read_part:
    """Read, copy and hash one file of a table in large parts."""
    input:
        made=made_inputs,
        key=pca.part_key,
    output:
        directory("work/{name}/parts/{part}"),
    log:
        "work/{name}/parts/{part}.log",
    wildcard_constraints:
        part="[0-9a-f]+",
    priority: 0
    threads: threads_for
    resources:
        mem_mb=memory_for,
        runtime=minutes_for,
    run:
        pca.run(pca_rules.read_part, wildcards.name, input, output, threads, log)


rule ingest:
    """Read the table into blocks of numbers, and copy and hash it meanwhile."""
    input:
        given=given_inputs,
        made=made_inputs,
        parts=pca.parts,
        key=pca.key("ingest"),
    output:
        directory("work/{name}/ingest"),
    log:
        "work/{name}/ingest.log",
    priority: 0
    threads: threads_for
    resources:
        mem_mb=memory_for,
        runtime=minutes_for,
    run:
        pca.run(pca_rules.ingest, wildcards.name, input, output, threads, log)


rule preprocess:
    """Apply exclusions, handle missing values, transform, and find the means and scales."""
    input:
        ingest="work/{name}/ingest",
        key=pca.key("preprocess"),
    output:
        directory("work/{name}/preprocess"),
    log:
        "work/{name}/preprocess.log",
    priority: 1
    threads: threads_for
    resources:
        mem_mb=memory_for,
        runtime=minutes_for,
    run:
        pca.run(pca_rules.preprocess, wildcards.name, input, output, threads, log)


rule eigen:
    """Decompose, project the samples, diagnose, and check the numbers."""
    input:
        ingest="work/{name}/ingest",
        preprocess="work/{name}/preprocess",
        key=pca.key("eigen"),
    output:
        directory("work/{name}/eigen"),
    log:
        "work/{name}/eigen.log",
    priority: 2
    threads: threads_for
    resources:
        mem_mb=memory_for,
        runtime=minutes_for,
    run:
        pca.run(pca_rules.eigen, wildcards.name, input, output, threads, log)


rule export:
    """Write the CSV and JSON files, which publishing moves into the version."""
    input:
        ingest="work/{name}/ingest",
        preprocess="work/{name}/preprocess",
        eigen="work/{name}/eigen",
        key=pca.key("export"),
    output:
        temp(directory("work/{name}/export")),
    log:
        "work/{name}/export.log",
    priority: 3
    threads: threads_for
    resources:
        mem_mb=memory_for,
        runtime=minutes_for,
    run:
        pca.run(pca_rules.export, wildcards.name, input, output, threads, log)


rule report:
    """Draw the figures and write the report's sections, which link to the exported files, and any workbook."""
    input:
        ingest="work/{name}/ingest",
        preprocess="work/{name}/preprocess",
        eigen="work/{name}/eigen",
        export="work/{name}/export",
        key=pca.key("report"),
    output:
        directory("work/{name}/report"),
    log:
        "work/{name}/report.log",
    priority: 4
    threads: threads_for
    resources:
        mem_mb=memory_for,
        runtime=minutes_for,
    run:
        pca.run(pca_rules.report, wildcards.name, input, output, threads, log)


rule publish:
    """If anything is new, number the version, render it and rename it into reports/."""
    input:
        ingest="work/{name}/ingest",
        export="work/{name}/export",
        report="work/{name}/report",
        key=pca.key("publish"),
    output:
        directory("work/{name}/publish"),
    log:
        "work/{name}/publish.log",
    priority: 5
    threads: threads_for
    resources:
        mem_mb=memory_for,
        runtime=minutes_for,
    localrule: True  # it needs the project's lock, which the directing process holds
    run:
        pca.run(pca_rules.publish, wildcards.name, input, output, threads, log)
