ALTER TABLE store.state ADD COLUMN swept_by VARCHAR;
