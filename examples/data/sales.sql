CREATE TABLE orders (id INTEGER PRIMARY KEY, day TEXT, region TEXT, customer TEXT, cents INTEGER);

INSERT INTO orders (day, region, customer, cents) VALUES
  ('2026-02-27', 'north', 'Ingrid', 8900),
  ('2026-03-02', 'north', 'Ingrid', 12950),
  ('2026-03-09', 'south', 'Paulo', 990),
  ('2026-03-16', 'south', 'Amara', 8900),
  ('2026-03-23', 'west', 'Kenji', 1980);
