// Made-up traffic for the examples. A few rows are late or malformed, so that those show too.

export const VEHICLES = "sample_vehicles";
export const PAYMENTS = "sample_payments";

const VEHICLES_A_SECOND = 200;
const TOLL_AN_AXLE = 1.25;

/** Lines of JSON, for each of the two streams. */
export type Traffic = Record<typeof VEHICLES | typeof PAYMENTS, string[]>;

const time = (milliseconds: number): string => new Date(milliseconds).toISOString();

/** From 0 to 1. It swells and ebbs, so that a chart has something to show. */
function density(milliseconds: number): number {
  return 0.6 + 0.28 * Math.sin(milliseconds / 6000) + 0.12 * Math.sin(milliseconds / 1700);
}

function addVehicle(at: number, traffic: Traffic): void {
  const lane = 1 + Math.floor(Math.random() ** 1.6 * 3);
  const size = Math.random();
  const size_class = size < 0.3 ? "small" : size < 0.85 ? "mid-size" : "large";
  const axles = size_class === "large" ? 3 + Math.floor(Math.random() * 3) : 2;
  const plate = Math.random().toString(36).slice(2, 9).toUpperCase();
  const speed = Math.round(85 + lane * 12 - density(at) * 45 + Math.random() * 14);
  const fault = Math.random();
  const vehicle = {
    seen: time(fault < 0.0004 ? at - 8000 : at),
    plate,
    lane,
    size_class,
    axles,
    speed: fault > 0.9997 ? `${Math.floor(speed / 10)}O` : speed,
  };
  const paid = (Math.random() < 0.1 ? 2 : axles) * TOLL_AN_AXLE;
  traffic[VEHICLES].push(JSON.stringify(vehicle));
  traffic[PAYMENTS].push(JSON.stringify({ paid_at: time(at + Math.random() * 800), plate, paid }));
}

export function trafficBetween(from: number, to: number): Traffic {
  const traffic: Traffic = { [VEHICLES]: [], [PAYMENTS]: [] };
  for (let at = from; at < to; at += 1000 / VEHICLES_A_SECOND) {
    if (Math.random() < density(at)) addVehicle(at, traffic);
  }
  return traffic;
}
