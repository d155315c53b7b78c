"""Verifies the contract in the current folder, and prints each check's value."""

import json

from soda_core.contracts import verify_contract_locally

session = verify_contract_locally(data_source_file_path="source.yml", contract_file_path="contract.yml")
if session.has_errors:
    raise SystemExit(session.get_errors_str())
[contract] = session.contract_verification_results
print(json.dumps({result.check.name: float(result.threshold_value) for result in contract.check_results}))
