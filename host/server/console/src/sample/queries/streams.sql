CREATE TABLE sample_vehicles (
  seen TIMESTAMP, plate VARCHAR, lane INT,
  size_class VARCHAR, axles TINYINT, speed INT,
  WATERMARK FOR seen AS seen - INTERVAL '1' SECOND
) WITH ('connector' = 'stream');

CREATE TABLE sample_payments (
  paid_at TIMESTAMP, plate VARCHAR, paid DECIMAL(5, 2),
  WATERMARK FOR paid_at AS paid_at - INTERVAL '1' SECOND
) WITH ('connector' = 'stream');
