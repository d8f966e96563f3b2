/* Tests the frame contexts of version 1.0, in which two frames can be in flight. */
#include "waves.h"

#define START(picture, context) pyrowave_decoder_decode_cpu_buffer_async(decoder, picture, context)
#define COMPLETE(picture, context) pyrowave_decoder_decode_cpu_buffer_complete(decoder, picture, context)

/* The waves at phases 0 and 1. */
static Frame frames[2];
static pyrowave_decoder decoder;
static pyrowave_cpu_buffer picture;

static void seek_to(int phase) {
    pyrowave_decoder_clear(decoder);
    push(decoder, &frames[phase], 0, frames[phase].count);
}

static bool context_has_waves(int context, int phase) {
    pyrowave_cpu_buffer fetched = new_picture(WIDTH, HEIGHT, FORMAT(YUV420P));
    OK(COMPLETE(&fetched, context));
    bool is_near = has_waves(&fetched, phase);
    free_picture(&fetched);
    return is_near;
}

static void the_encoder_holds_a_frame_in_each_context(void) {
    pyrowave_encoder encoder = new_encoder(false);
    for (int context = 0; context < 2; context++) {
        OK(pyrowave_encoder_set_frame_context(encoder, context));
        encode(encoder, FORMAT(YUV420P), context);
    }
    for (int context = 0; context < 2; context++) {
        OK(pyrowave_encoder_set_frame_context(encoder, context));
        cut(encoder, 1200, 0, &frames[context]);
        seek_to(context);
        assert(shows_waves(decoder, FORMAT(YUV420P), context));
    }
    INVALID(pyrowave_encoder_set_frame_context(encoder, PYROWAVE_MAX_FRAME_CONTEXTS));
    pyrowave_encoder_destroy(encoder);
}

static void a_picture_may_be_abandoned(void) {
    for (int context = 0; context < 2; context++) {
        seek_to(0);
        OK(START(&picture, context));
        seek_to(1);
        OK(START(&picture, context));
        assert(context_has_waves(context, 1));
    }

    /* The synchronous call takes the place of the picture in context 0, and leaves context 1. */
    OK(START(&picture, 0));
    seek_to(0);
    assert(shows_waves(decoder, FORMAT(YUV420P), 0));
    assert(context_has_waves(0, 0) && context_has_waves(1, 1));
}

static void a_picture_stays_until_it_is_replaced(void) {
    seek_to(0);
    OK(START(&picture, 1));
    assert(context_has_waves(1, 0) && context_has_waves(1, 0));

    /* FFmpeg clears the decoder when it seeks, and then completes the picture from before. */
    seek_to(1);
    assert(context_has_waves(1, 0));

    pyrowave_cpu_buffer deeper = new_picture(WIDTH, HEIGHT, FORMAT(YUV420P16)), narrower = picture;
    narrower.width -= 2;
    INVALID(START(&narrower, 1));
    INVALID(COMPLETE(&deeper, 1));
    pyrowave_device_set_command_buffer(device, (void *)&deeper);
    INVALID(START(&picture, 1));
    pyrowave_device_set_command_buffer(device, NULL);
    assert(context_has_waves(1, 0));

    OK(START(&deeper, 1));
    OK(COMPLETE(&deeper, 1));
    assert(has_waves(&deeper, 1));
    free_picture(&deeper);
}

int main(void) {
    OK(pyrowave_create_default_device(&device));
    decoder = new_decoder(device, WIDTH, HEIGHT, false);
    picture = new_picture(WIDTH, HEIGHT, FORMAT(YUV420P));
    INVALID(COMPLETE(&picture, 0));

    the_encoder_holds_a_frame_in_each_context();
    a_picture_may_be_abandoned();
    a_picture_stays_until_it_is_replaced();

    INVALID(START(&picture, -1));
    INVALID(START(&picture, PYROWAVE_MAX_FRAME_CONTEXTS));
    INVALID(COMPLETE(&picture, PYROWAVE_MAX_FRAME_CONTEXTS));
    free_picture(&picture);
    pyrowave_decoder_destroy(decoder);
    pyrowave_device_destroy(device);
    return 0;
}
