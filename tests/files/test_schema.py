import re

from benchmarks.schema_fuzzing import fuzz, narrowed, published, service_to_fuzz


def test_no_request_gets_a_server_error_or_a_reply_off_its_schema(tmp_path):
    with service_to_fuzz(tmp_path) as (service, decision):
        document = narrowed(published(service), decision)
        result = fuzz(service, document, "--seed", "0", "--phases", "examples,fuzzing", "-n", "6")
    assert result.returncode == 0, result.stdout + result.stderr
    operations = sum(map(len, document["paths"].values()))
    assert re.search(rf"Tested: {operations}\b", result.stdout), result.stdout
