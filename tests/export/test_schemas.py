"""The published JSON files follow the schemas that ship with the workflow."""

import jsonschema
import pytest
from helpers import ROOT, factor_table, load_json

from pcacore.export.model_file import ModelFile, model_bytes, read_model
from pcacore.export.results_file import ResultsFile

SCHEMAS = {name: load_json(ROOT / f"workflow/schemas/{name}.schema.json") for name in ("model", "results")}


def rules(schema):
    """Without the descriptions, since older pydantic takes none from a dataclass."""
    if not isinstance(schema, dict):
        return schema
    return {key: rules(value) for key, value in schema.items() if key != "description"}


def test_the_shipped_schemas_are_current():
    assert rules({"model": ModelFile.model_json_schema(), "results": ResultsFile.model_json_schema()}) == rules(SCHEMAS)


@pytest.mark.parametrize("name", SCHEMAS)
def test_old_and_new_files_follow_them(project, name):
    table = factor_table(30, 8)
    project.publish("a", table, rotation="varimax", ranking={}, transform=["msc"], exclude={"S1": "spilt"})
    project.publish("b", table, model="reports/a/v001")
    project.publish("c", table.corr(), read={"matrix": "correlation", "n": 30})
    paths = [*project.folder.glob(f"reports/*/v0*/**/{name}.json"), *ROOT.glob(f"tests/fixtures/**/{name}.json")]
    assert len(paths) >= 6
    for path in paths:
        jsonschema.validate(load_json(path), SCHEMAS[name])


def test_a_model_reads_back_exactly(project):
    version = project.publish("a", factor_table(30, 12), rotation="varimax", components=3, transform=["msc", "snv"])
    stored = (version / "autoscale/model.json").read_bytes()
    assert model_bytes(read_model(stored)) == stored
