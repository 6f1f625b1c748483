-- The digest of the request's tombstone, so that its receipt can be given again.
ALTER TABLE store.erasures ADD digest VARCHAR;
