from prometheus_client.parser import text_string_to_metric_families

from tests.support.product import chat
from tests.support.serving import token_for


def scrape(visitor):
    return visitor.http.get("/metrics", headers={"Authorization": f"Bearer {visitor.secret}"})


def test_metrics_count_requests_and_work_and_name_nobody(visit, stocked):
    service = visit("service")
    service.call("recall", {"query": "Which tea?", "subject": "ada"})
    service.call("conversations", {"conversations": [chat("c1", "I row.", subject="ada")]})
    service.call("a-private-remark")
    text = scrape(visit(token_for(stocked.home, "prometheus", "monitor", "people"))).text

    values = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert values["memtend_requests_total", "POST", "recall", "200"] == 1
    assert values["memtend_request_seconds_count", "POST", "recall"] == 1
    assert values["memtend_backlog_conversations", "people"] == 1
    assert values["memtend_open_reviews", "people"] == 3
    assert values["memtend_model_cost_usd_total", "people"] == 0
    [people] = [c for c in stocked("status", "--json").json["corpora"] if c["name"] == "people"]
    assert 0 < values["memtend_backlog_age_seconds", "people"] <= people["backlog_age_seconds"]
    assert not any(word in text for word in ("ada", "tea", "private", "service"))


def test_metrics_need_their_role_and_a_token_without_a_subject(visit):
    statuses = [scrape(visit(n)).status_code for n in ("unknown", "service", "for-ada", "operator")]
    assert statuses == [401, 403, 404, 200]
