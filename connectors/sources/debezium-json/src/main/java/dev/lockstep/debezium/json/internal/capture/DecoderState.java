package dev.lockstep.debezium.json.internal.capture;

import dev.lockstep.debezium.json.internal.value.DecodingContext;

/**
 * What the decoder has learnt from earlier events. That is the forms of value that it has seen, called clues, and the
 * schemas of tables that were declared without one. Positions keep it as {@code clues:schemas}, so that a later run
 * decodes as this one would have.
 *
 * @param observations as {@link DecodingContext#letters} writes them
 *
 * @param schemas as {@link TableRouter#schemas} writes them
 */
public record DecoderState(String observations, String schemas) {
    static DecoderState parse(String text) {
        int colon = text.indexOf(':');
        return new DecoderState(text.substring(0, colon), text.substring(colon + 1));
    }

    public String text() {
        return observations + ':' + schemas;
    }
}
