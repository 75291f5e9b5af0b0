rule results:
    """A table of the newest version's leading model, for other rules to use."""
    input:
        publish=published,
    output:
        "results/{analysis}/{table}.csv",
    log:
        "work/results.logs/{analysis}/{table}.log",
    wildcard_constraints:
        analysis=one_of(pca.names),
        table="scores|loadings|eigenvalues",
    localrule: True
    run:
        pca.run(pca_rules.results, pca.names[wildcards.analysis], input, output, threads, log)


rule example_table:
    """A deployment copies the example analyses without their tables."""
    input:
        lambda wildcards: shipped(f"data/{wildcards.table}"),
    output:
        local("data/{table}"),
    log:
        "work/examples.logs/{table}.log",
    wildcard_constraints:
        table=one_of(path.removeprefix("data/") for path in pca.example_tables(shipped)),
    localrule: True
    run:
        shutil.copyfile(input[0], output[0])
