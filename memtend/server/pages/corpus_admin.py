"""An operator's view of one corpus. The stages take any id, so every id is checked here first."""

import secrets
from collections.abc import Callable
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Annotated

from fastapi import Depends, Query, Request
from starlette.datastructures import URL
from starlette.responses import RedirectResponse, Response

from memtend.actions import edit, erase
from memtend.errors import GateError, InputError, MemtendError, NotFoundError
from memtend.pipeline.publish import publish_small_change
from memtend.schemas.review import StoredReview
from memtend.schemas.run import RunRecord, RunSummary
from memtend.server.access import require
from memtend.server.pages.forms import Fields, address_of
from memtend.server.pages.rendering import render
from memtend.server.pages.sessions import NOTICE_NAME, Notice
from memtend.server.pages.sign_in import SignedIn
from memtend.server.state import state_of
from memtend.store.database import Store
from memtend.store.queries import sitting
from memtend.store.tables import audit, corpora, reviews, runs

PageNumber = Annotated[int, Query(ge=1)]


class CorpusAdmin:
    def __init__(
        self,
        request: Request,
        corpus: str,
        operator: SignedIn,
        fields: Fields,
        done: Annotated[str, Query(pattern=NOTICE_NAME)] = "",
    ) -> None:
        require(operator.caller.reaches(corpus))
        self.home = state_of(request).home
        self.store = Store(self.home)
        self.actor, self.subject = operator.caller.actor, operator.caller.subject
        self.signed_in_at = operator.session.sign_in.began_at
        self.url = f"/corpora/{corpus}"
        self._operator, self.fields = operator, fields
        self._here = URL(address_of(request)).remove_query_params("done")
        self._notice = operator.session.notice(done) if done else None
        self._refusal: GateError | InputError | None = None
        with self.store.read() as tx:
            self.corpus = corpora.get(tx, corpus)
            self.waiting = sitting.open_by_kind(tx, corpus, self.subject)
            # Read before what the page shows, so that no change can slip in unnoticed.
            self._seen = audit.head(tx)[0]

    def require_whole_corpus(self) -> None:
        """Runs, held plans, charts and the switch concern every subject at once."""
        require(self.subject is None)

    def review(self, review_id: str) -> StoredReview:
        with self.store.read() as tx:
            review = reviews.get(tx, review_id)
        require(review.corpus == self.corpus.name)
        if self.subject is not None:
            require(bool(review.memory_ids))
            for memory_id in review.memory_ids:
                self.history_of(memory_id)
        return review

    def history_of(self, memory_id: str) -> edit.MemoryHistory:
        past = edit.history_of(self.home, memory_id)
        require(all(entry.corpus == self.corpus.name for entry in past.history))
        images = [past.memory, *(entry.after or entry.before for entry in past.history)]
        require(self.subject is None or {m.subject for m in images if m} == {self.subject})
        return past

    def run(self, run_id: str) -> RunRecord:
        self.require_whole_corpus()
        with self.store.read() as tx:
            run = runs.get(tx, run_id)
        require(run.corpus == self.corpus.name)
        return run

    def show(self, template: str, /, **values: object) -> Response:
        is_outdated = isinstance(self._refusal, GateError)
        refused = HTTPStatus.CONFLICT if is_outdated else HTTPStatus.BAD_REQUEST
        return render(
            template,
            refused if self._refusal else HTTPStatus.OK,
            caller=self._operator.caller,
            form_key=self._operator.form_key,
            # It tells a form that is sent twice from the same one on a later page.
            page_key=secrets.token_hex(8),
            seen=self._seen,
            notice=self._notice,
            refusal=self._refusal,
            draft=self.fields,
            corpus=self.corpus,
            base=self.url,
            here=self._here,
            now=datetime.now(UTC),
            waiting=sum(self.waiting.values()),
            **values,
        )

    def act(
        self, change: Callable[[], Notice], then: str, show: Callable[[], Response]
    ) -> Response:
        """Make a change once, however often its form is sent, and go on to the page `then`.

        If it is refused, `show` gives that page at once, with the cause and what was typed.
        """
        form = (str(self._here), self.fields.get("page_key") or secrets.token_hex(), self.fields)
        name, target = self.home.keyed("form", repr(form)), URL(f"{self.url}/{then}")
        erase.finish_pending(self.home)
        try:
            self._operator.session.once(name, lambda: self._published(change()))
        except NotFoundError:
            raise
        except (GateError, InputError) as refusal:
            self._refusal, self._here = refusal, target.replace(fragment="")
            return show()
        return RedirectResponse(target.include_query_params(done=name), HTTPStatus.SEE_OTHER)

    def _published(self, notice: Notice) -> Notice:
        """The change is stored by now, so a fault here must not read as its failure."""
        try:
            publish_small_change(self.home)
        except MemtendError as error:
            late = f"It is stored, but publishing it failed. {error}"
            return notice.but(warnings=(*notice.warnings, late))
        return notice


def notice_of(text: str, run: RunSummary) -> Notice:
    return Notice(text=text, warnings=(*run.notes, *run.findings), run_id=run.run_id)


Admin = Annotated[CorpusAdmin, Depends()]
