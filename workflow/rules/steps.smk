from pcacore.pipeline import resources as needs


def threads_for(wildcards):
    return needs.threads(pca.work[wildcards.name])


def memory_for(wildcards):
    return needs.memory_mb(pca.work[wildcards.name])


def minutes_for(wildcards):
    return needs.minutes(pca.work[wildcards.name])


# Later steps have the higher priority, so that an analysis is finished before the next is begun.


rule ingest:
    """Read the table into blocks of numbers, and copy and hash it meanwhile."""
    input:
        lambda wildcards: pca.upstream(wildcards.name),
    output:
        "work/{name}/ingest.json",
    log:
        "work/{name}/ingest.log",
    priority: 0
    threads: threads_for
    resources:
        mem_mb=memory_for,
        runtime=minutes_for,
    run:
        pca.run("ingest", wildcards.name, log[0])


rule preprocess:
    """Apply exclusions, handle missing values, transform, and find the means and scales."""
    input:
        "work/{name}/ingest.json",
    output:
        "work/{name}/preprocess.json",
    log:
        "work/{name}/preprocess.log",
    priority: 1
    threads: threads_for
    resources:
        mem_mb=memory_for,
        runtime=minutes_for,
    run:
        pca.run("preprocess", wildcards.name, log[0])


rule eigen:
    """Decompose, project the samples, diagnose, and check the numbers."""
    input:
        "work/{name}/preprocess.json",
    output:
        "work/{name}/eigen.json",
    log:
        "work/{name}/eigen.log",
    priority: 2
    threads: threads_for
    resources:
        mem_mb=memory_for,
        runtime=minutes_for,
    run:
        pca.run("eigen", wildcards.name, log[0])


rule export:
    """Write the CSV and JSON files."""
    input:
        "work/{name}/eigen.json",
    output:
        "work/{name}/export.json",
    log:
        "work/{name}/export.log",
    priority: 3
    threads: threads_for
    resources:
        mem_mb=memory_for,
        runtime=minutes_for,
    run:
        pca.run("export", wildcards.name, log[0])


rule report:
    """Draw the figures and write the report's sections."""
    input:
        "work/{name}/export.json",
    output:
        "work/{name}/report.json",
    log:
        "work/{name}/report.log",
    priority: 4
    threads: threads_for
    resources:
        mem_mb=memory_for,
        runtime=minutes_for,
    run:
        pca.run("report", wildcards.name, log[0])


rule publish:
    """If anything is new, number the version, render it and rename it into reports/."""
    input:
        "work/{name}/report.json",
    output:
        "work/{name}/publish.json",
    log:
        "work/{name}/publish.log",
    priority: 5
    threads: threads_for
    resources:
        mem_mb=memory_for,
        runtime=minutes_for,
    localrule: True  # it needs the project's lock, which the directing process holds
    run:
        pca.run("publish", wildcards.name, log[0])
