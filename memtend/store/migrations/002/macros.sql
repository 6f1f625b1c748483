CREATE MACRO store.is_protected(pinned, source, priority) AS
    pinned OR source = 'user' OR priority = 'constraint';

CREATE MACRO store.count_tokens(text) AS ceil(length(text) / 4)::INTEGER;
