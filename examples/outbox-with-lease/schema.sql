CREATE TABLE outbox (id serial PRIMARY KEY, key text, payload jsonb, leased_until timestamptz);
