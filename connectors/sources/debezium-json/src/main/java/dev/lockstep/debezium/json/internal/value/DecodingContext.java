package dev.lockstep.debezium.json.internal.value;

import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.debezium.json.internal.event.SourceBlock;
import java.util.EnumSet;
import java.util.Set;

/**
 * What the decoders know of the connector: the settings that the user has stated, and those that earlier events have shown.
 * The position carries the latter from run to run. It also holds the source block of the event that is being decoded.
 */
public final class DecodingContext {
    public enum Observation {
        BEGIN_AND_END('m'),
        DECIMALS_IN_BASE64('b'),
        DECIMALS_IN_TEXT('t'),
        BYTES_IN_BASE64('y'),
        BYTES_IN_HEX('x');

        /** Positions store this letter, so it never changes. Older positions may also hold a {@code u}, which is ignored. */
        private final char letter;

        Observation(char letter) {
            this.letter = letter;
        }
    }

    private final Set<Observation> seen = EnumSet.noneOf(Observation.class);
    private final ConnectorSettings settings;
    private String letters;
    private SourceBlock origin = new SourceBlock();

    public DecodingContext(String letters, ConnectorSettings settings) {
        this.settings = settings;
        this.letters = letters;
        for (Observation observation : Observation.values()) {
            if (letters.indexOf(observation.letter) >= 0) {
                seen.add(observation);
            }
        }
    }

    /** The settings that the user has stated. They override what the events show, and are not stored. */
    public ConnectorSettings settings() {
        return settings;
    }

    public void setOrigin(SourceBlock atHand) {
        origin = atHand;
    }

    /** The source block of the event that is being decoded. */
    SourceBlock origin() {
        return origin;
    }

    /** Whether the event at hand is from MySQL or MariaDB. */
    public boolean isBinlog() {
        return origin.isBinlog();
    }

    public void note(Observation observation) {
        if (seen.add(observation)) {
            letters += observation.letter;
        }
    }

    public boolean has(Observation observation) {
        return seen.contains(observation);
    }

    public String letters() {
        return letters;
    }
}
