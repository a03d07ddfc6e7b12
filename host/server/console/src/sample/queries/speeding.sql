-- Who drives faster than 110 km/h?
SELECT seen, plate, lane, speed FROM sample_vehicles WHERE speed > 110;
