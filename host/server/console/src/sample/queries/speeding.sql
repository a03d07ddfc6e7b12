-- Who drives faster than 100 km/h?
SELECT seen, plate, speed, lane FROM sample_vehicles WHERE speed > 100;
