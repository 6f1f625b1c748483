"""Verification of a whole home."""

from pathlib import Path
from typing import Annotated

from prefect import flow
from pydantic import Field

from memtend.data_checks import verification
from memtend.flows.parameters import HomePath
from memtend.home import Home
from memtend.schemas.run import Verification
from memtend.tasks.stage import withholding

DataDocs = Annotated[Path | None, Field(description="A folder to write Data Docs to.")]


@flow(name="verify", flow_run_name="verify", persist_result=False)
@withholding()
def verify(home: HomePath, data_docs: DataDocs = None) -> Verification:
    """Check the audit chain, lineage, isolation, protected rows and private strings."""
    result = verification.verify(Home(home), data_docs)
    if not result.passed:
        raise verification.VerificationError(result)
    return result
