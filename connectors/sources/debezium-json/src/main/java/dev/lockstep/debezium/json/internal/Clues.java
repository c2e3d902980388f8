package dev.lockstep.debezium.json.internal;

import java.util.EnumSet;
import java.util.Set;

/**
 * What the decoders know of the connector: the settings that the user has stated, and those that earlier events have shown.
 * The position carries the latter from run to run. It also holds the source block of the event that is being decoded.
 */
final class Clues {
    enum Clue {
        BEGIN_AND_END('m'),
        DECIMALS_IN_BASE64('b'),
        DECIMALS_IN_TEXT('t'),
        BYTES_IN_BASE64('y'),
        BYTES_IN_HEX('x');

        /** Positions store this letter, so it never changes. Older positions may also hold a {@code u}, which is ignored. */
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

    /** The settings that the user has stated. They override what the events show, and are not stored. */
    ConnectorSettings settings() {
        return settings;
    }

    void noteOrigin(Origin atHand) {
        origin = atHand;
    }

    /** The source block of the event that is being decoded. */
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
