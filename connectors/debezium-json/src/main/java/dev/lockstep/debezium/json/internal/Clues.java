package dev.lockstep.debezium.json.internal;

import java.util.EnumSet;
import java.util.Set;

/** What the events so far have shown of the connector's settings. The position carries it from run to run. */
final class Clues {
    enum Clue {
        BEGIN_AND_END('m'),
        DECIMALS_IN_BASE64('b'),
        DECIMALS_IN_TEXT('t'),
        BYTES_IN_BASE64('y');

        /** Stored in positions, so it never changes. */
        private final char letter;

        Clue(char letter) {
            this.letter = letter;
        }
    }

    private final Set<Clue> seen = EnumSet.noneOf(Clue.class);
    private String letters;

    Clues(String letters) {
        this.letters = letters;
        for (Clue clue : Clue.values()) {
            if (letters.indexOf(clue.letter) >= 0) {
                seen.add(clue);
            }
        }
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
