package dev.lockstep.debezium.json.internal;

/**
 * What the decoder has learnt from earlier events. Positions keep it as {@code clues:schemas}, so that a later run decodes
 * as this one would have.
 *
 * @param clues as {@link Clues#letters} writes them
 * @param schemas as {@link Tables#schemas} writes them
 */
record Memo(String clues, String schemas) {
    static Memo parse(String text) {
        int colon = text.indexOf(':');
        return new Memo(text.substring(0, colon), text.substring(colon + 1));
    }

    String text() {
        return clues + ':' + schemas;
    }
}
