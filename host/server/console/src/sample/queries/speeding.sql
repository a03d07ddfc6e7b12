-- Who drives faster than 110 km/h?
SELECT seen, plate, speed, lane FROM sample_vehicles WHERE speed > 110;
