package dev.lockstep.debezium.json.internal;

/** The parts of a {@link RecordSink#memo}, as {@link Clues} and {@link Tables} write them. */
record Memo(String clues, String schemas) {
    static Memo parse(String text) {
        int colon = text.indexOf(':');
        return new Memo(text.substring(0, colon), text.substring(colon + 1));
    }

    String text() {
        return clues + ':' + schemas;
    }
}
