"""Validates the suite in the current folder, and prints each expectation's value."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

import great_expectations as gx

job = json.loads(Path("suite.json").read_text())
context = gx.get_context(mode="ephemeral")


def table_batch() -> Any:
    source = context.data_sources.add_postgres("db", connection_string=job["url"].replace(":", "ql+psycopg2:", 1))
    return source.add_table_asset("table", table_name=job["table"]).add_batch_definition_whole_table("all").get_batch()


def file_batch() -> Any:
    """Through Arrow, the quickest way into pandas. Decimals and dates as Python objects would be far slower."""
    import pyarrow as pa
    from pyarrow import csv, parquet

    if job["engine"] == "csv":
        table = csv.read_csv(job["path"], convert_options=csv.ConvertOptions(strings_can_be_null=True))
    else:
        table = parquet.read_table(job["path"])
    fields = [field.with_type(pa.float64()) if pa.types.is_decimal(field.type) else field for field in table.schema]
    frame = table.cast(pa.schema(fields)).to_pandas(date_as_object=False)
    asset = context.data_sources.add_pandas("db").add_dataframe_asset("table")
    return asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": frame})


def expectation(name: str, kind: str, settings: dict[str, Any]) -> Any:
    dates = {
        key: datetime.fromisoformat(text)
        for key, text in settings.items()
        if key.endswith("_value") and isinstance(text, str)
    }
    return getattr(gx.expectations, kind)(**settings | dates, meta={"name": name})


expectations = [expectation(name, *rest) for name, rest in job["expectations"].items()]
batch = table_batch() if job["engine"] == "postgres" else file_batch()
# The cheapest format that has counts.
result_format = {"result_format": "BASIC", "partial_unexpected_count": 0}
validation = batch.validate(gx.ExpectationSuite("suite", expectations=expectations), result_format=result_format)
values = {
    one.expectation_config.meta["name"]: float(one.result.get("unexpected_count", one.result.get("observed_value")))
    for one in validation.results
}
print(json.dumps(values))
