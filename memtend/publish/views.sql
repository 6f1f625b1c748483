-- The analysts' views. They are made anew at each publish, so changing one needs no migration,
-- but a column that has been released stays.

CREATE TEMP VIEW corpora AS
SELECT name AS corpus, privacy, enabled,
       CASE WHEN engine.model IS NULL THEN 'local' ELSE 'llm' END AS engine,
       engine.model AS model, engine.host AS host, created_at
FROM store.corpora;
COMMENT ON VIEW corpora IS 'Each corpus, with its privacy level and the host that receives its text.';

CREATE TEMP VIEW memory_history AS
SELECT id, m.corpus, subject, text, kind, scope, project, tech, priority, source,
       store.is_protected(pinned, source, priority) AS protected, status,
       store.count_tokens(text) AS tokens,
       list_unique([c.conversation_key FOR c IN citations])::INTEGER AS evidence,
       created_at, renewed_at, expires_at, last_recalled_at,
       coalesce(recalls, 0) AS recalls, derived_from, valid_from, happened_on,
       valid_to, superseded_by, metadata
FROM store.memories m LEFT JOIN store.uses u ON u.memory_id = m.id
ORDER BY m.arrival;
COMMENT ON VIEW memory_history IS 'Every memory, ended ones too, with when it held and what ended it.';

CREATE TEMP VIEW memories AS
SELECT * EXCLUDE (valid_to, superseded_by) FROM memory_history WHERE valid_to IS NULL;
COMMENT ON VIEW memories IS 'Every memory that has not ended. Evidence counts the distinct conversations behind it.';

CREATE TEMP VIEW memory_sources AS
SELECT memory_id, corpus, c.conversation_id AS conversation_id,
       unnest(c.message_ids) AS message_id, c.worded AS worded, c.said_at AS said_at
FROM (SELECT id AS memory_id, corpus, unnest(citations) AS c FROM store.memories);
COMMENT ON VIEW memory_sources IS 'The messages behind each memory, by the ids that the input gave.';

CREATE TEMP VIEW conversations AS
SELECT corpus, id, status, reason, last_message_at, len(chain)::INTEGER AS messages,
       watermark AS curated_messages, run_id
FROM store.conversations WHERE status <> 'erased';
COMMENT ON VIEW conversations IS 'Every conversation read: curated, waiting, skipped or failed, and why.';

CREATE TEMP VIEW runs AS
SELECT id, corpus, flow, status, started_at, finished_at, actor, error, policy::JSON AS policy,
       prefect_run_id
FROM store.runs;
COMMENT ON VIEW runs IS 'Every flow run and manual change, with the policy that it ran under.';

CREATE TEMP VIEW verdicts AS
SELECT run_id, corpus, memory_id, action, other_id, reason,
       CASE WHEN refusal IS NULL THEN 'applied' ELSE 'refused' END AS outcome,
       refusal, recorded_at
FROM store.verdicts;
COMMENT ON VIEW verdicts IS 'What the engine proposed, and whether it was applied or refused.';

CREATE TEMP VIEW audit_log AS
SELECT seq, recorded_at, run_id, corpus, actor, operation, memory_id,
       before::JSON AS before, after::JSON AS after, reason, memory_delta, token_delta, hash
FROM store.audit;
COMMENT ON VIEW audit_log IS 'Every change to a memory. Erasure and retention empty before, after and reason.';

CREATE TEMP VIEW reviews AS
SELECT id, corpus, kind, status, memory_ids, reason, proposal, run_id, opened_at, settled_at
FROM store.reviews;
COMMENT ON VIEW reviews IS 'Questions for a person: conflicts, promotions, suggestions and held plans.';

CREATE TEMP VIEW model_calls AS
SELECT run_id, corpus, stage, model, prompt_tokens, completion_tokens, cost_usd, outcome, called_at
FROM store.model_calls;
COMMENT ON VIEW model_calls IS 'Every request to a chat model, failed ones too. An unknown cost is NULL.';

CREATE TEMP VIEW recalls AS
SELECT corpus, day, queries, query_tokens, recalled_tokens FROM store.recalls;
COMMENT ON VIEW recalls IS 'How much agents recalled, by day. Queries themselves are not kept.';
