package dev.lockstep.debezium.json.internal;

import java.util.EnumSet;
import java.util.Set;

/** What the events so far have shown of the connector's settings. The position carries it from run to run. */
final class Clues {
    enum Clue {
        BEGIN_AND_END('m'),
        DECIMALS_IN_BASE64('b'),
        DECIMALS_IN_TEXT('t'),
        BYTES_IN_BASE64('y'),
        BYTES_IN_HEX('x');

        /** Stored in positions, so it never changes. Those of earlier releases may also hold a u. */
        private final char letter;

        Clue(char letter) {
            this.letter = letter;
        }
    }

    private final Set<Clue> seen = EnumSet.noneOf(Clue.class);
    private final ConnectorSettings settings;
    private String letters;
    private Origin origin = new Origin();

    Clues(String letters, ConnectorSettings settings) {
        this.settings = settings;
        this.letters = letters;
        for (Clue clue : Clue.values()) {
            if (letters.indexOf(clue.letter) >= 0) {
                seen.add(clue);
            }
        }
    }

    /** What the user has said, which counts for more than any clue and is not carried on. */
    ConnectorSettings settings() {
        return settings;
    }

    void noteOrigin(Origin atHand) {
        origin = atHand;
    }

    /** Of the event at hand. */
    Origin origin() {
        return origin;
    }

    /** Whether the event at hand is from MySQL or MariaDB. */
    boolean isBinlog() {
        return origin.isBinlog();
    }

    void note(Clue clue) {
        if (seen.add(clue)) {
            letters += clue.letter;
        }
    }

    boolean has(Clue clue) {
        return seen.contains(clue);
    }

    String letters() {
        return letters;
    }
}
