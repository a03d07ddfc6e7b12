-- How many mid-size cars pass in each lane?
SELECT window_start, lane, COUNT(*) AS cars, MAX(speed) AS top_speed
FROM TUMBLE(
  TABLE sample_vehicles, DESCRIPTOR(seen), INTERVAL '2' SECOND)
WHERE size_class = 'mid-size'
GROUP BY window_start, window_end, lane;
