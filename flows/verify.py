"""Verification of a whole home."""

from prefect import flow

from memtend.data_checks import verification
from memtend.flows.runtime.artifacts import show_verification
from memtend.flows.runtime.parameters import DataDocs, HomePath
from memtend.flows.runtime.supervision import supervised
from memtend.home import Home
from memtend.schemas.run import Verification


@flow(name="verify", flow_run_name="verify", persist_result=False)
@supervised
def verify(home: HomePath, data_docs: DataDocs = None) -> Verification:
    """Check the audit chain, lineage, isolation, protected rows and private strings."""
    result = verification.verify(Home(home), data_docs)
    show_verification(result)
    if not result.passed:
        raise verification.VerificationError(result)
    return result
