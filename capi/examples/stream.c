/* Encodes a moving picture, sends it over UDP on the loopback interface while losing some packets
 * on purpose, and decodes what arrives. One thread plays both ends. It needs POSIX sockets.
 *
 *     cc stream.c $(pkg-config --cflags --libs bitmirror) -o stream
 *     ./stream [LOSS_PERCENT]
 */
#define _POSIX_C_SOURCE 200809L
#include <arpa/inet.h>
#include <bitmirror.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { WIDTH = 640, HEIGHT = 360, FRAMES = 30, PACKET_BYTES = 1200, MAX_PACKETS = 256 };
enum { FRAME_BYTES = WIDTH * HEIGHT / 5 }; /* 1.6 bits a pixel. */

/* What the two ends have agreed on. The rest is zero: 4:2:0, BT.709 and full range. */
static const bitmirror_frame_header agreed = {.width = WIDTH, .height = HEIGHT};

static uint8_t captured[HEIGHT][WIDTH][4], shown[HEIGHT][WIDTH][4];

static void fail(const char *why) {
    fprintf(stderr, "error: %s\n", why);
    exit(1);
}

static bitmirror_status check(bitmirror_status status) {
    if (status < 0) fail(bitmirror_last_error());
    return status;
}

static bitmirror_picture bgra(uint8_t *pixels) {
    bitmirror_picture picture;
    check(bitmirror_picture_packed(BITMIRROR_FORMAT_BGRA, &agreed, pixels, sizeof shown, &picture));
    return picture;
}

/* Stands in for a screen capture: a square that moves over a still pattern. */
static void capture(uint32_t number) {
    for (uint32_t y = 0; y < HEIGHT; y++)
        for (uint32_t x = 0; x < WIDTH; x++) {
            int is_square = x - 8 * number < 64 && y - 100 < 64;
            memset(captured[y][x], is_square ? 255 : (int)(x / 4 + x * y % 29), 4);
        }
}

/* A datagram is the frame's number and a packet. */
static void transmit(int fd, uint32_t number, bitmirror_packet packet, int loss_percent) {
    uint8_t datagram[4 + PACKET_BYTES];
    if (rand() % 100 < loss_percent) return;
    number = htonl(number);
    memcpy(datagram, &number, 4);
    memcpy(datagram + 4, packet.data, packet.len);
    if (send(fd, datagram, 4 + packet.len, 0) < 0) fail("cannot send");
}

static void show_due_frames(bitmirror_assembler *assembler, bitmirror_decoder *decoder) {
    bitmirror_frame_header header;
    while (check(bitmirror_assembler_peek(assembler, &header, NULL)) == BITMIRROR_OK) {
        /* A frame that does not fit is an error. A client would resize by `header` instead. */
        bitmirror_picture picture = bgra(shown[0][0]);
        bitmirror_block_counts counts;
        check(bitmirror_decoder_decode_next(decoder, assembler, &picture, &counts));
        printf("%u of %u blocks, and %u concealed\n", counts.received, counts.announced,
               (unsigned)counts.concealed);
    }
}

/* Takes datagrams until none has come for `wait_ms`. */
static void receive(int fd, int wait_ms, bitmirror_assembler *assembler, bitmirror_decoder *decoder) {
    uint8_t datagram[4 + PACKET_BYTES];
    while (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, wait_ms) > 0) {
        uint32_t number;
        ssize_t len = recv(fd, datagram, sizeof datagram, 0);
        if (len < 4) continue;
        memcpy(&number, datagram, 4);
        if (bitmirror_assembler_push_numbered(assembler, datagram + 4, len - 4, ntohl(number)) < 0)
            fprintf(stderr, "ignoring a packet: %s\n", bitmirror_last_error());
        show_due_frames(assembler, decoder);
    }
}

/* A socket on a free port, which sends to itself. */
static int loopback(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {inet_addr("127.0.0.1")}};
    struct sockaddr *name = (struct sockaddr *)&address;
    socklen_t len = sizeof address;
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    if (fd < 0 || bind(fd, name, len) || getsockname(fd, name, &len) || connect(fd, name, len))
        fail("cannot open a socket");
    return fd;
}

int main(int argc, char **argv) {
    int loss_percent = argc > 1 ? atoi(argv[1]) : 5, fd = loopback();
    bitmirror_encoder_options limit = {.block_limit = PACKET_BYTES}; /* It suits the packets best. */
    bitmirror_encoder *encoder;
    bitmirror_assembler *assembler;
    bitmirror_decoder *decoder;
    check(bitmirror_encoder_new(NULL, &limit, &encoder));
    check(bitmirror_decoder_new(NULL, &decoder));
    check(bitmirror_assembler_new(NULL, BITMIRROR_LOSS_COARSEST_LEVEL, &assembler));
    check(bitmirror_assembler_assume_shape(assembler, &agreed));
    check(bitmirror_assembler_set_concealment(assembler, 1));

    for (uint32_t number = 0; number < FRAMES; number++) {
        bitmirror_picture picture = bgra(captured[0][0]);
        bitmirror_encoded_frame frame;
        bitmirror_packet packets[MAX_PACKETS];
        size_t count, coarse;
        capture(number);
        check(bitmirror_encoder_encode(encoder, &agreed, &picture, FRAME_BYTES, &frame));
        check(bitmirror_encoder_packets(encoder, PACKET_BYTES, packets, MAX_PACKETS, &count));
        if (count > MAX_PACKETS) fail("a frame has too many packets");

        /* The picture needs the coarsest level most, so its packets go twice. */
        check(bitmirror_encoder_coarse_packets(encoder, PACKET_BYTES, 1, &coarse));
        for (size_t i = 0; i < coarse + count; i++) {
            transmit(fd, number, packets[i < coarse ? i : i - coarse], loss_percent);
            receive(fd, 0, assembler, decoder);
        }
        /* The frame's deadline: stop waiting for the rest of it. */
        receive(fd, 10, assembler, decoder);
        check(bitmirror_assembler_flush(assembler));
        show_due_frames(assembler, decoder);
    }

    bitmirror_totals totals;
    check(bitmirror_assembler_totals(assembler, &totals));
    printf("%u frames complete, %u partial, %u dropped\n", (unsigned)totals.frames_complete,
           (unsigned)totals.frames_partial, (unsigned)totals.frames_dropped);
    bitmirror_assembler_free(assembler);
    bitmirror_decoder_free(decoder);
    bitmirror_encoder_free(encoder);
    return close(fd);
}
