CREATE TABLE shipments (order_id text);
