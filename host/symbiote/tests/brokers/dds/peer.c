// An ordinary program on Cyclone DDS, in domain 7.
//
//   peer read|write Radar|Note COUNT [durable] [best-effort] [xcdr2] [spoilt] [long]
//
// A writer makes samples 0 to COUNT - 1, and a reader prints that many as CSV. A spoilt writer puts
// a byte that is not UTF-8 in sample 1, and more hits than an INT holds in sample 2. Long notes
// have 60,000 bytes of text.

#include <dds/dds.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cars.h"

static const dds_duration_t PATIENCE = DDS_SECS(50);
static char **arguments;

static bool has(const char *word) {
    for (char **each = arguments; *each; each++)
        if (!strcmp(*each, word)) return true;
    return false;
}

static int32_t checked(int32_t result) {
    if (result >= 0) return result;
    fprintf(stderr, "peer: %s\n", dds_strretcode(result));
    exit(1);
}

static void write_radar(dds_entity_t writer, int n) {
    char label[32], total[48];
    snprintf(label, sizeof label, has("spoilt") && n == 1 ? "\xff%d" : "café %d", n);
    snprintf(total, sizeof total, "100000000000000000000%d.5", n % 10);
    cars_Radar radar = {
        .n = n, .is_odd = n % 2, .seen = 1700000000000000000 + n, .tiny = -(n % 100),
        .small = -n, .gain = n + 0.5f, .distance = n + 0.25, .label = label,
        .hits = has("spoilt") && n == 2 ? 4000000000u : (uint32_t)n, .price = 100 * n + 99,
        .total = total, .stamp = {1700000000 + n, 5},
    };
    checked(dds_write(writer, &radar));
    // The end of an instance is no row.
    if (n == 0) checked(dds_dispose(writer, &radar));
}

static void write_all(dds_entity_t writer, int count) {
    dds_publication_matched_status_t matched = {0};
    while (!has("durable") && !matched.current_count) {
        dds_sleepfor(DDS_MSECS(10));
        checked(dds_get_publication_matched_status(writer, &matched));
    }
    static char text[60001] = "note";
    if (has("long")) memset(text, 'x', sizeof text - 1);
    for (int n = 0; n < count; n++) {
        if (has("Radar")) write_radar(writer, n);
        else checked(dds_write(writer, &(cars_Note){n, text, n + 0.5}));
    }
    checked(dds_wait_for_acks(writer, PATIENCE));
    puts("written");
    fflush(stdout);
    // It serves its readers until the test ends it.
    dds_sleepfor(PATIENCE);
}

static void print(const void *sample) {
    const cars_Radar *r = sample;
    const cars_Note *note = sample;
    if (has("Note")) printf("%ld,%s,%.1f\n", note->n, note->text, note->share);
    else
        printf("%d,%d,%ld,%d,%d,%.1f,%.2f,%s,%u,%ld,%s,%d,%u\n", r->n, r->is_odd, r->seen, r->tiny,
               r->small, r->gain, r->distance, r->label, r->hits, r->price, r->total, r->stamp.sec,
               r->stamp.nanosec);
}

static void read_all(dds_entity_t reader, int count) {
    fputs("ready\n", stderr);
    for (dds_time_t end = dds_time() + PATIENCE; count > 0 && dds_time() < end;) {
        void *sample = NULL;
        dds_sample_info_t info;
        if (checked(dds_take(reader, &sample, &info, 1, 1)) == 0) {
            dds_sleepfor(DDS_MSECS(5));
            continue;
        }
        if (info.valid_data) print(sample), count--;
        checked(dds_return_loan(reader, &sample, 1));
    }
    fflush(stdout);
    dds_sleepfor(PATIENCE);
}

int main(int argc, char **argv) {
    if (argc < 4) return 2;
    arguments = argv;
    dds_qos_t *qos = dds_create_qos();
    dds_qset_history(qos, DDS_HISTORY_KEEP_ALL, 0);
    dds_qset_reliability(
        qos, has("best-effort") ? DDS_RELIABILITY_BEST_EFFORT : DDS_RELIABILITY_RELIABLE, PATIENCE);
    if (has("durable")) {
        dds_qset_durability(qos, DDS_DURABILITY_TRANSIENT_LOCAL);
        dds_qset_durability_service(qos, 0, DDS_HISTORY_KEEP_ALL, 0, -1, -1, -1);
    }
    if (has("xcdr2"))
        dds_qset_data_representation(
            qos, 1, (dds_data_representation_id_t[]){DDS_DATA_REPRESENTATION_XCDR2});

    dds_entity_t member = checked(dds_create_participant(7, NULL, NULL));
    const dds_topic_descriptor_t *type = has("Radar") ? &cars_Radar_desc : &cars_Note_desc;
    dds_entity_t topic = checked(dds_create_topic(member, type, argv[2], qos, NULL));
    if (has("write")) write_all(checked(dds_create_writer(member, topic, qos, NULL)), atoi(argv[3]));
    else read_all(checked(dds_create_reader(member, topic, qos, NULL)), atoi(argv[3]));
    return 0;
}
