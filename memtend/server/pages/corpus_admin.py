"""An operator's view of one corpus. The stages take any id, so every id is checked here first."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Annotated

from fastapi import Depends, Query, Request
from starlette.responses import RedirectResponse, Response

from memtend.actions import edit, erase, review
from memtend.pipeline.publish import publish
from memtend.schemas.memory import Memory
from memtend.schemas.review import Review
from memtend.schemas.run import RunRecord, RunSummary
from memtend.server.access import require
from memtend.server.pages.rendering import render
from memtend.server.pages.sign_in import SignedIn
from memtend.server.state import Notice, state_of
from memtend.store.database import Store
from memtend.store.queries import browsing
from memtend.store.tables import corpora, memories, reviews, runs

PageNumber = Annotated[int, Query(ge=1)]


class CorpusAdmin:
    def __init__(self, request: Request, corpus: str, operator: SignedIn) -> None:
        require(operator.caller.reaches(corpus))
        self.home = state_of(request).home
        self.store = Store(self.home)
        self.actor, self.subject = operator.caller.actor, operator.caller.subject
        self.url = f"/corpora/{corpus}"
        self._request, self._operator = request, operator
        with self.store.read() as tx:
            self.corpus = corpora.get(tx, corpus)
            self._waiting = browsing.open_reviews(tx, corpus, self.subject)

    def require_whole_corpus(self) -> None:
        """Runs, held plans, charts and the switch concern every subject at once."""
        require(self.subject is None)

    def queue(self) -> list[review.ReviewItem]:
        items = review.queue(self.home, self.corpus.name)
        return [item for item in items if self._covers(item.memories)]

    def review(self, review_id: str) -> Review:
        with self.store.read() as tx:
            review = reviews.get(tx, review_id)
            about = memories.by_id(tx, review.memory_ids).values()
        require(review.corpus == self.corpus.name and self._covers(about))
        return review

    def history_of(self, memory_id: str) -> edit.MemoryHistory:
        past = edit.history_of(self.home, memory_id)
        require(all(entry.corpus == self.corpus.name for entry in past.history))
        require(self._covers([past.memory, *(e.after or e.before for e in past.history)]))
        return past

    def run(self, run_id: str) -> RunRecord:
        self.require_whole_corpus()
        with self.store.read() as tx:
            run = runs.get(tx, run_id)
        require(run.corpus == self.corpus.name)
        return run

    @contextmanager
    def changing(self) -> Iterator[None]:
        erase.finish_pending(self.home)
        yield
        publish(self.home)

    def show(self, template: str, /, **values: object) -> Response:
        session = self._operator.session
        notice, session.notice = session.notice, None
        return render(
            template,
            caller=self._operator.caller,
            form_key=session.form_key,
            notice=notice,
            corpus=self.corpus,
            base=self.url,
            here=self._request.url,
            waiting=self._waiting,
            **values,
        )

    def done(self, text: str, then: str, run: RunSummary | None = None) -> Response:
        """Go on to a page of this corpus, which says what came of the action."""
        link = f"{self.url}/runs/{run.run_id}" if run and self.subject is None else None
        self._operator.session.notice = Notice(text, run.findings if run else (), link)
        return RedirectResponse(f"{self.url}/{then}", HTTPStatus.SEE_OTHER)

    def _covers(self, images: Iterable[Memory | None]) -> bool:
        """What names no memory, as a held plan does not, is never a bound operator's own."""
        return self.subject is None or {m.subject for m in images if m} == {self.subject}


Admin = Annotated[CorpusAdmin, Depends()]
