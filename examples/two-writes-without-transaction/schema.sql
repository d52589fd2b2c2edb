CREATE TABLE bookings (order_id text PRIMARY KEY);
CREATE TABLE accounts (customer text PRIMARY KEY, owed integer NOT NULL);
INSERT INTO accounts VALUES ('ann', 0);
