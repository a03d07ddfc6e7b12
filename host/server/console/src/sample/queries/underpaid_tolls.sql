-- Who pays less than 1.25 an axle?
SELECT v.seen, v.plate, v.axles * 1.25 - p.paid AS owed, p.paid
FROM sample_vehicles v JOIN sample_payments p
  ON p.plate = v.plate
 AND p.paid_at BETWEEN v.seen AND v.seen + INTERVAL '1' SECOND
WHERE v.size_class = 'large' AND p.paid < v.axles * 1.25;
